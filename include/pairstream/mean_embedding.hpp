#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "pairstream/checkpoint.hpp"
#include "pairstream/detail/box.hpp"
#include "pairstream/errors.hpp"
#include "pairstream/kernel.hpp"
#include "pairstream/rows.hpp"

namespace pairstream {

/// Together these fix the feature map. Embeddings can be compared or merged if they are equal.
struct MeanEmbeddingOptions {
  std::size_t features = 256;        ///< An even number; errors fall as 1 / sqrt(features).
  std::optional<double> gamma{};     ///< k(z, z') = exp(-gamma |z - z'|^2); 0.5 / d if empty.
  std::optional<Scaling> scaling{};  ///< The units of z; the readings' own if empty.
  std::uint64_t seed = 1;

  void validate() const;
  bool operator==(const MeanEmbeddingOptions&) const = default;
};

/// A distribution, held as mu = (1/n) sum_i phi(x_i) over the rows seen, in fixed memory.
///
/// phi is a vector of random Fourier features of length one, so that phi(x) . phi(x') approximates
/// the Gaussian kernel. A missing reading counts as its column's centre.
///
/// Every call throws InvalidInput for a wrong width or an infinite value, and then has changed
/// nothing. Const calls may run concurrently, but not alongside a non-const call.
class MeanEmbedding {
 public:
  explicit MeanEmbedding(std::size_t dimension, const MeanEmbeddingOptions& options = {});

  /// Cost: O(features d); no allocation.
  void update(Row row);
  void update(Rows rows);

  /// mu . phi(x): the mean kernel value between `row` and the rows seen. Zero while there are none.
  [[nodiscard]] double evaluate(Row row) const;

  /// Afterwards this embeds the rows of both.
  /// Throws InvalidInput, naming the difference, if `other` has another feature map or scale.
  void merge(const MeanEmbedding& other);

  /// The maximum mean discrepancy |mu - mu'|, from 0 to 2.
  /// Throws InvalidInput as `merge` does, and if either has seen no row.
  [[nodiscard]] double mmd(const MeanEmbedding& other) const;

  /// mu itself; zeros before the first row.
  [[nodiscard]] std::vector<double> mean() const;
  [[nodiscard]] std::uint64_t rows() const;

  void reset();
  [[nodiscard]] std::size_t dimension() const;
  [[nodiscard]] const MeanEmbeddingOptions& options() const;

  [[nodiscard]] Bytes save() const;
  /// Throws InvalidState with the cause.
  [[nodiscard]] static MeanEmbedding load(ByteView bytes);

 private:
  friend struct detail::Access;
  struct Impl;
  detail::Box<Impl> impl_;
};

}  // namespace pairstream
