#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace pairstream::cli {

/// Reads several cells of a row at once with SIMD: `values[j]` is the number in
/// `cells[columns[j]]`, whose decimal mark is `marks[columns[j]]`. It is NaN unless the cell is as
/// loggers mostly write one: digits with an optional minus and mark, 15 characters at most, and 7
/// before the mark. `values` is resized, to more than the columns. Requires: cells of a Table,
/// since this reads past their ends.
void read_short_decimals(std::span<const std::string_view> cells, std::span<const char> marks,
                         std::span<const std::size_t> columns, std::vector<double>& values);

}  // namespace pairstream::cli
