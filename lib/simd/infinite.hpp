#pragma once

#include <span>

namespace pairstream::simd {

[[nodiscard]] bool any_infinite(std::span<const double> values);

}  // namespace pairstream::simd
