#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/random.hpp"
#include "pairstream/outcome.hpp"
#include "pairstream/rows.hpp"
#include "state/archive.hpp"

namespace pairstream {

/// A bounded, weighted sample of a whole stream, in the order of arrival.
///
/// A row's weight is the number of stream rows that it stands for, so weighted sums over the sample
/// estimate sums over the stream without bias. Four groups each get an equal part of the capacity,
/// if they can fill it: rows with the most common outcome and the others, each split into recent
/// and older ones. So it keeps many rows of a rare outcome, or of a region that the stream has just
/// entered.
class Sample {
 public:
  Sample(std::size_t width, std::size_t capacity);

  /// The row stands for `rows` of the stream.
  /// No allocation. When the sample is full, thins it by a quarter in O(capacity width).
  void offer(Row row, Outcome outcome, Random& random, double rows = 1);
  /// Multiplies the weight of every row so far by `factor`.
  void fade(double factor);
  /// Reserves part of the capacity for rows from now on, until they outweigh those before them.
  void favour_recent();
  /// A new column is missing in the rows kept so far.
  void change_columns(ColumnMap columns);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return weights_.size(); }
  [[nodiscard]] Rows rows() const { return {std::span(values_).first(size_ * width_), width_}; }
  [[nodiscard]] Row row(std::size_t i) const { return {&values_[i * width_], width_}; }
  [[nodiscard]] Outcome outcome(std::size_t i) const {
    return censored_[i] != 0 ? Outcome::at_most(outcomes_[i]) : outcomes_[i];
  }
  [[nodiscard]] double weight(std::size_t i) const { return weights_[i] / unit_; }
  /// The faded count of all rows offered.
  [[nodiscard]] double total() const { return total_ / unit_; }

  void persist(state::Archive& archive);

 private:
  static constexpr std::size_t groups = 4;

  [[nodiscard]] std::size_t group_of(Outcome outcome, std::size_t position) const;
  void thin(Random& random);
  void restate_in_rows();
  void regroup();
  void choose_thresholds();
  [[nodiscard]] double threshold_for(std::size_t group, double rows) const;

  std::size_t width_;
  std::size_t size_ = 0;
  std::vector<double> values_;
  std::vector<double> outcomes_;
  std::vector<std::uint8_t> censored_;
  std::vector<float> weights_;
  std::vector<std::uint8_t> group_;  ///< Set by `regroup`, for one thinning.
  /// What a new row weighs. Raising it fades all the others at once.
  double unit_ = 1;
  double total_ = 0;
  double common_outcome_ = 0;
  std::size_t first_recent_ = 0;
  /// A lighter row of the group is kept with probability weight / threshold, at this weight.
  std::array<double, groups> thresholds_{};
};

}  // namespace pairstream
