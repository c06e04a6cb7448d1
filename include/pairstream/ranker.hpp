#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "pairstream/checkpoint.hpp"
#include "pairstream/detail/box.hpp"
#include "pairstream/kernel.hpp"
#include "pairstream/loss.hpp"
#include "pairstream/outcome.hpp"
#include "pairstream/rows.hpp"

namespace pairstream {

/// The ranker chooses any option that is left empty from the stream.
struct RankerOptions {
  std::size_t budget = 128;       ///< Most rows in the support set; sets time and memory.
  std::optional<double> gamma{};  ///< The kernel's, on scaled readings; larger is more local.
  std::optional<double> regularization{};  ///< lambda in lambda |f|^2; larger is smoother.
  /// After n rows, lambda is `regularization` / n^decay. A decay between 0 and 0.5 gives a
  /// consistent estimator.
  double regularization_decay = 0;
  std::optional<Scaling> scaling{};   ///< The units of z.
  std::optional<double> half_life{};  ///< Learned rows after which a row counts half.
  Kernel kernel{};
  Loss loss{};
  std::uint64_t seed = 1;

  void validate() const;
  bool operator==(const RankerOptions&) const = default;
};

/// The ranker's results for one row, from before it learned from the row.
struct RankerStep {
  double score = 0;
  double rank = 0.5;
  /// The row's influence on the model, T' M^-1 T (Cook's distance without its 1/n). Zero if the row
  /// was not learned.
  double influence = 0;
  /// The share of the row's pairs that the score ordered correctly. NaN if it formed no pair.
  double concordance = missing;
  /// The share of the stream that the row can be paired with. It weights `concordance`.
  double pair_share = 0;
};

struct RankerSummary {
  std::uint64_t learned = 0;  ///< Rows or pairs learned from.
  std::size_t support = 0;    ///< Rows in the support set.
  std::uint64_t rebuilds = 0;
  double gamma = 0;
  double regularization = 0;

  bool operator==(const RankerSummary&) const = default;
};

/// Orders rows by outcome, learning one row at a time in fixed memory.
///
/// It tracks the minimiser of E L(y - y', s(x) - s(x')) + lambda |s|^2 over pairs of rows, where s
/// is a kernel expansion on at most `budget` rows. docs/method.md gives the method.
///
/// Every call throws InvalidInput for a wrong width or an infinite value, and then has changed
/// nothing; a batch is checked whole first. A batch equals the loop over its rows, bit for bit.
/// Const calls may run concurrently, but not alongside a non-const call.
class Ranker {
 public:
  explicit Ranker(std::size_t dimension, const RankerOptions& options = {});

  /// Scores the row, then learns from it unless its outcome is missing.
  /// Cost: O(m d + m^2) for m support rows in d dimensions; no allocation between rebuilds.
  RankerStep update(Row row, Outcome outcome);
  /// `scores`, unless empty, receives each row's score from just before it was learned.
  void update(Rows rows, std::span<const double> outcomes, std::span<double> scores = {});

  /// Learns that `higher` outranks `lower`. The step's `score` is compare(higher, lower).
  /// One ranker learns from rows or from pairs; mixing them throws InvalidInput.
  RankerStep update_pair(Row higher, Row lower);
  void update_pair(Rows higher, Rows lower);

  /// Higher means a higher outcome; zero is the stream's mean. Cost: O(m d); no allocation.
  [[nodiscard]] double score(Row row) const;
  void score(Rows rows, std::span<double> scores) const;

  /// The share of the stream that scores lower, from 0 to 1, with ties counting a half.
  [[nodiscard]] double rank(Row row) const;
  void rank(Rows rows, std::span<double> ranks) const;
  [[nodiscard]] double rank_of_score(double score) const;

  /// score(a) - score(b): positive when `a` outranks `b`. Under the logistic loss, its log-odds.
  [[nodiscard]] double compare(Row a, Row b) const;
  void compare(Rows a, Rows b, std::span<double> margins) const;

  /// A frozen copy, which other threads may score while this ranker goes on learning.
  [[nodiscard]] std::shared_ptr<const Ranker> snapshot() const;

  /// Adds, retires or reorders sensors, and keeps what was learned from those that stay.
  void change_columns(ColumnMap columns);
  void reset();

  [[nodiscard]] std::size_t dimension() const;
  [[nodiscard]] const RankerOptions& options() const;
  [[nodiscard]] RankerSummary summary() const;

  [[nodiscard]] Bytes save() const;
  /// A ranker with a loss of your own needs it again as `own`. Throws InvalidState with the cause.
  [[nodiscard]] static Ranker load(ByteView bytes, const Loss& own = {});

 private:
  friend struct detail::Access;
  struct Impl;
  detail::Box<Impl> impl_;
};

}  // namespace pairstream
