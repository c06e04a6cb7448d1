#pragma once

#include <cstddef>
#include <string_view>

#include "pairstream/errors.hpp"
#include "pairstream/rows.hpp"

namespace pairstream {

// Options: each throws InvalidOptions with the name, the value and the rule. NaN fails them all.
void require_positive(std::string_view name, double value);
void require_between(std::string_view name, double value, double lowest, double highest);
/// Returns `dimension`, so that a constructor can check it before any member is sized by it.
std::size_t require_dimension(std::size_t dimension);

// Input: each throws InvalidInput. NaN passes, since it means missing.
void check_row(Row row, std::size_t dimension);
void check_rows(Rows rows, std::size_t dimension);
void check_outcome(double outcome);
/// For a list that has one entry per row, such as a batch's outcomes or its output.
void check_count(std::string_view name, std::size_t count, std::size_t rows);
void check_column_map(ColumnMap columns, std::size_t old_dimension);

/// Throws InvalidInput, for a `model` that is given both rows and explicit pairs.
[[noreturn]] void refuse_mixed_examples(std::string_view model, bool explicit_pairs);
/// Throws InvalidInput unless each of that many rows has an outcome that is finite or missing.
void check_outcomes(std::span<const double> outcomes, std::size_t rows);
/// Throws InvalidInput unless `a` and `b` are equally many rows of this width.
void check_pairs(Rows a, Rows b, std::size_t dimension);

}  // namespace pairstream
