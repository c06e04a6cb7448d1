#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "features/sample.hpp"
#include "models/pairs/basis.hpp"
#include "models/pairs/block.hpp"

namespace pairstream::pairs {

/// Features, and likewise the pairs' curvatures, are kept between passes up to this many (32 MiB).
inline constexpr std::size_t most_kept_values = std::size_t{1} << 22U;

/// Weighted examples: rows, or explicit pairs stored as two rows end to end with the pair's gap as
/// their outcome. An example whose outcome is NaN takes no part. The readings are borrowed.
struct Examples {
  std::vector<Row> rows{};
  std::vector<double> outcomes{};
  std::vector<double> weights{};

  [[nodiscard]] static Examples of(const Sample& sample);
  /// The examples whose position passes `test`.
  [[nodiscard]] Examples where(const std::function<bool(std::size_t)>& test) const;
};

/// The pairs that a risk averages over, produced one block at a time.
///
/// Rows are shuffled into groups, and each group gives all its pairs. With one group that is every
/// pair, and with more, the weights are raised so that a sum over them is still unbiased.
class PairSet {
 public:
  using Visitor = std::function<void(PairBlock&)>;
  using RowVisitor = std::function<void(const Side&)>;

  /// `dimension` is the width of one row. The weights are scaled to sum to 1.
  PairSet(std::shared_ptr<const Basis> basis, std::size_t dimension, const Examples& examples,
          std::uint64_t max_pairs, std::uint64_t seed);

  /// `weights` has an entry for each of the original examples.
  void reweigh(std::span<const double> weights);
  void rebase(std::shared_ptr<const Basis> basis);

  void visit(Form form, const Visitor& visitor) const;
  /// Gives the sides of each group.
  void visit_groups(const std::function<void(std::span<const Side>)>& visitor) const;
  /// Pairs these rows, on the left, with those of `other`. If that would pass `max_pairs`, each
  /// meets a random part of them. `finished`, if given, is told of rows that have had all their
  /// pairs.
  void visit_against(const PairSet& other, std::uint64_t max_pairs, Form form,
                     const Visitor& visitor, const RowVisitor& finished = {}) const;
  /// Gives each row once, in order.
  void visit_rows(const RowVisitor& visitor) const;

  /// The raw features of the rows at these places, which must be ascending.
  void features(std::span<const std::size_t> places, Dense& out) const;

  /// In shuffled order, with each member of an explicit pair as a row of its own.
  [[nodiscard]] Rows rows() const { return {values_, dimension_}; }
  [[nodiscard]] std::span<const double> outcomes() const { return outcomes_; }
  [[nodiscard]] std::span<const double> weights() const { return weights_; }
  /// Each row's place among the original examples.
  [[nodiscard]] std::span<const std::size_t> sources() const { return sources_; }
  [[nodiscard]] const std::shared_ptr<const Basis>& basis() const { return basis_; }
  [[nodiscard]] std::size_t groups() const { return groups_; }
  /// A group's first row, and how many it has.
  [[nodiscard]] std::pair<std::size_t, std::size_t> group_rows(std::size_t group) const;
  /// The share of the other rows that each row in a group of this size is paired with.
  [[nodiscard]] double partner_share(std::size_t group_size) const;
  [[nodiscard]] bool explicit_pairs() const { return matched_; }
  [[nodiscard]] bool sampled() const { return !matched_ && groups_ > 1; }
  [[nodiscard]] std::uint64_t count() const;

 private:
  [[nodiscard]] std::size_t chunks() const { return groups_ * chunks_per_group_; }
  [[nodiscard]] std::size_t start_of(std::size_t chunk) const;
  void load(std::size_t chunk, Side& side) const;
  void label(Side& side) const;
  /// The kept chunk if there is one, and otherwise `room` with the chunk loaded into it.
  const Side& fetch(std::size_t chunk, Side& room) const;

  std::shared_ptr<const Basis> basis_;
  std::size_t dimension_;
  bool matched_;
  std::vector<std::size_t> sources_;
  std::vector<double> values_;
  std::vector<double> outcomes_;
  std::vector<double> weights_;
  /// Explicit pairs have their first members in even chunks, and their second in the next.
  std::size_t groups_ = 1;
  std::size_t chunks_per_group_ = 2;
  std::vector<Side> kept_;  ///< Every chunk, unless they would take too much room.
};

}  // namespace pairstream::pairs
