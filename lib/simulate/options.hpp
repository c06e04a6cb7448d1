#pragma once

#include "pairstream/simulate.hpp"
#include "simulate/process.hpp"

namespace pairstream::simulate {

/// Throws InvalidOptions, listing the names, if there is no such process.
[[nodiscard]] const Process& process_named(std::string_view name);

/// The change's size, or the default of its kind.
[[nodiscard]] double size_of(const Change& change);

}  // namespace pairstream::simulate
