#include "core/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "simd/infinite.hpp"

namespace pairstream {
namespace {

[[noreturn]] void refuse_width(std::size_t width, std::size_t dimension) {
  throw InvalidInput(fmt::format(
      "a row has {} readings but {} are expected; pass NaN for a missing one", width, dimension));
}

/// `width` is zero for a single row.
[[noreturn]] void refuse_infinite(std::span<const double> values, std::size_t width = 0) {
  const std::size_t at =
      std::ranges::find_if(values, [](double value) { return std::isinf(value); }) - values.begin();
  throw InvalidInput(fmt::format(
      "the reading at index {} is {}; pass NaN for a missing one",
      width == 0 ? fmt::format("{}", at) : fmt::format("[{}, {}]", at / width, at % width),
      values[at]));
}

}  // namespace

Rows::Rows(std::span<const double> values, std::size_t width)
    : values_(values), width_(width), size_(width == 0 ? 0 : values.size() / width) {
  if (width == 0 || size_ * width != values.size()) {
    throw InvalidInput(fmt::format("{} values do not make rows of {}", values.size(), width));
  }
}

void require_positive(std::string_view name, double value) {
  if (value > 0 && std::isfinite(value)) return;
  throw InvalidOptions(fmt::format("{} is {} but must be positive and finite", name, value));
}

void require_between(std::string_view name, double value, double lowest, double highest) {
  if (value >= lowest && value <= highest) return;
  throw InvalidOptions(
      fmt::format("{} is {} but must be between {} and {}", name, value, lowest, highest));
}

std::size_t require_dimension(std::size_t dimension) {
  require_between("the number of columns", static_cast<double>(dimension), 1, max_dimension);
  return dimension;
}

void check_row(Row row, std::size_t dimension) {
  if (row.size() != dimension) refuse_width(row.size(), dimension);
  if (simd::any_infinite(row)) refuse_infinite(row);
}

void check_rows(Rows rows, std::size_t dimension) {
  if (rows.width() != dimension) refuse_width(rows.width(), dimension);
  if (simd::any_infinite(rows.values())) refuse_infinite(rows.values(), dimension);
}

void check_outcome(double outcome) {
  if (!std::isinf(outcome)) return;
  throw InvalidInput(fmt::format("an outcome is {}; pass NaN for a missing one", outcome));
}

void check_count(std::string_view name, std::size_t count, std::size_t rows) {
  if (count == rows) return;
  throw InvalidInput(fmt::format("{} has {} entries but there are {} rows", name, count, rows));
}

void check_column_map(ColumnMap columns, std::size_t old_dimension) {
  require_dimension(columns.size());
  std::vector<bool> taken(old_dimension);
  for (const auto& source : columns) {
    if (!source) continue;
    if (*source >= old_dimension) {
      throw InvalidInput(
          fmt::format("there is no column at index {}: the stream has {}", *source, old_dimension));
    }
    if (taken[*source]) {
      throw InvalidInput(fmt::format("the column at index {} is kept twice", *source));
    }
    taken[*source] = true;
  }
}

void refuse_mixed_examples(std::string_view model, bool explicit_pairs) {
  throw InvalidInput(fmt::format(
      "this {0} has learned from {1}, so it cannot take {2}; use a second {0} for them", model,
      explicit_pairs ? "rows" : "explicit pairs", explicit_pairs ? "explicit pairs" : "outcomes"));
}

void check_outcomes(std::span<const double> outcomes, std::size_t rows) {
  check_count("outcomes", outcomes.size(), rows);
  std::ranges::for_each(outcomes, check_outcome);
}

void check_pairs(Rows a, Rows b, std::size_t dimension) {
  check_rows(a, dimension);
  check_rows(b, dimension);
  check_count("the second list of rows", b.size(), a.size());
}

}  // namespace pairstream
