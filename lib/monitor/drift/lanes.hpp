#pragma once

#include <array>
#include <bit>
#include <cstddef>

namespace pairstream::drift {

template <class T, std::size_t Count>
struct LanesOf {
  // NOLINTNEXTLINE(modernize-use-using): GCC ignores the attribute on a dependent alias.
  typedef T Type __attribute__((vector_size(sizeof(T) * Count)));
};

/// One number for each of a sensor's features, which take every step together. These are the
/// compiler's own vectors: every processor has them at this size, and unlike Highway's they may be
/// stored in a class. A comparison gives -1 or 0 in each lane, and `?:` selects by lane.
template <class T, std::size_t Count>
using Lanes = typename LanesOf<T, std::bit_ceil(Count)>::Type;

template <class Floats>
[[nodiscard]] Floats larger(Floats a, Floats b) {
  return a < b ? b : a;
}

template <class Mask>
[[nodiscard]] bool any(Mask mask) {
  using Bits = std::array<std::byte, sizeof(Mask)>;
  return std::bit_cast<Bits>(mask) != Bits{};
}

}  // namespace pairstream::drift
