#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "pairstream/regressor.hpp"

namespace pairstream {

struct ConditionalEmbeddingOptions {
  RegressorOptions regressor{};     ///< For the inputs. Its loss must be the squared one.
  std::size_t output_budget = 128;  ///< Most outputs in the support set; sets the resolution.

  void validate() const;
  bool operator==(const ConditionalEmbeddingOptions&) const = default;
};

struct ConditionalEmbeddingSummary {
  RegressorSummary regressor;
  std::size_t output_support = 0;

  bool operator==(const ConditionalEmbeddingSummary&) const = default;
};

/// The distribution of an output y given an input x, learned one row at a time in fixed memory.
///
/// It regresses the kernel features of y on x. That gives each x a weight w_j(x) for every output
/// c_j of a support set, and E[g(y) | x] = sum_j w_j(x) g(c_j) for any g, which may be chosen at
/// query time. Every row is used: its output is divided among the nearby c_j. Outputs that take at
/// most `output_budget` values, such as the states of a Markov chain, are represented exactly.
///
/// Rows with a missing output are skipped, and every query returns NaN until a row has been
/// learned. Errors, batches and threads are as for Regressor. A query costs O(m (d + p) + p^2) for
/// m support inputs and p support outputs, and does not allocate.
class ConditionalEmbedding {
 public:
  using Function = std::function<double(Row output)>;
  using Predicate = std::function<bool(Row output)>;

  explicit ConditionalEmbedding(std::size_t dimension, std::size_t outputs = 1,
                                const ConditionalEmbeddingOptions& options = {});

  /// Cost: O(m (d + m + p) + p (k + p)) for k outputs; no allocation between rebuilds.
  void update(Row input, Row output);
  void update(Rows inputs, Rows outputs);

  /// E[function(y) | input]. A batch calls `function` once for each support output.
  [[nodiscard]] double expectation(Row input, const Function& function) const;
  void expectation(Rows inputs, const Function& function, std::span<double> values) const;

  /// P(event(y) | input), from 0 to 1.
  [[nodiscard]] double probability(Row input, const Predicate& event) const;
  void probability(Rows inputs, const Predicate& event, std::span<double> values) const;

  /// P(y[column] > threshold | input). Finer than probability(), since it interpolates between the
  /// support outputs.
  [[nodiscard]] double probability_above(Row input, double threshold, std::size_t column = 0) const;
  void probability_above(Rows inputs, double threshold, std::size_t column,
                         std::span<double> values) const;

  /// The value that y[column] stays at or below with probability `level`, from 0 to 1.
  [[nodiscard]] double quantile(Row input, double level, std::size_t column = 0) const;
  void quantile(Rows inputs, double level, std::size_t column, std::span<double> values) const;

  /// The outputs c_j. Valid until the next call that is not const.
  [[nodiscard]] Rows support() const;
  /// Writes support().size() weights for each row. They sum to 1; some may be a little negative.
  void weights(Row input, std::span<double> values) const;
  void weights(Rows inputs, std::span<double> values) const;

  void reset();

  [[nodiscard]] std::size_t dimension() const;
  [[nodiscard]] std::size_t outputs() const;
  [[nodiscard]] const ConditionalEmbeddingOptions& options() const;
  [[nodiscard]] ConditionalEmbeddingSummary summary() const;

  [[nodiscard]] Bytes save() const;
  /// Throws InvalidState with the cause.
  [[nodiscard]] static ConditionalEmbedding load(ByteView bytes);

 private:
  friend struct detail::Access;
  struct Impl;
  detail::Box<Impl> impl_;
};

}  // namespace pairstream
