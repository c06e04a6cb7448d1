#pragma once

#include <memory>

#include "input/csv_layout.hpp"
#include "input/lines.hpp"
#include "input/table.hpp"

namespace pairstream::cli {

/// A column without a name is called "column3" by its position, and a second "x" is "x#2".
[[nodiscard]] std::unique_ptr<Table> csv_table(Lines lines, const CsvLayout& layout);

}  // namespace pairstream::cli
