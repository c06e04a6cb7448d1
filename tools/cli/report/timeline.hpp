#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace pairstream::cli {

/// The least, mean and greatest of some values, so that merging spans hides no spike.
struct Band {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  double sum = 0;
  std::uint64_t count = 0;

  void add(const Band& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    sum += other.sum;
    count += other.count;
  }
  void add(double value) {
    if (!std::isnan(value)) add({value, value, value, 1});
  }
};

/// Any number of series over any number of rows, in a bounded number of equal spans.
class Timeline {
 public:
  /// Requires: an even number.
  explicit Timeline(std::size_t most_spans) : most_spans_(most_spans) {}

  struct Span {
    std::uint64_t first_row = 0;
    std::uint64_t rows = 0;
    std::string time;         ///< Of its first row.
    std::vector<Band> bands;  ///< One for each series that there was by then.
  };

  /// Counts a row, and returns its span, which has at least `series` bands.
  Span& advance(std::uint64_t row, std::string_view time, std::size_t series) {
    if (spans_.empty() || spans_.back().rows == rows_per_span_) open_span(row, time);
    Span& span = spans_.back();
    if (span.bands.size() < series) span.bands.resize(series);
    ++span.rows;
    return span;
  }

  [[nodiscard]] Span& latest() { return spans_.back(); }
  [[nodiscard]] const std::vector<Span>& spans() const { return spans_; }
  [[nodiscard]] std::uint64_t rows_per_span() const { return rows_per_span_; }

 private:
  void open_span(std::uint64_t row, std::string_view time);

  std::size_t most_spans_;
  std::vector<Span> spans_;
  std::uint64_t rows_per_span_ = 1;
};

}  // namespace pairstream::cli
