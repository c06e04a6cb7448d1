#include "simd/sort.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/sort.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// In each column, moves the smaller of two rows' values to `low` and the larger to `high`.
HWY_INLINE void order_rows(double* low, double* high) {
  const hn::CappedTag<double, sorted_together> tag;
  for (std::size_t j = 0; j < sorted_together; j += hn::Lanes(tag)) {
    const auto a = hn::LoadU(tag, low + j);
    const auto b = hn::LoadU(tag, high + j);
    hn::StoreU(hn::Min(a, b), tag, low + j);
    hn::StoreU(hn::Max(a, b), tag, high + j);
  }
}

// Batcher's merge exchange, a sorting network for any number of rows.
void sort_columns(double* table, std::size_t rows) {
  const std::size_t top = std::bit_ceil(rows) / 2;
  for (std::size_t bit = top; bit > 0; bit /= 2) {
    // Compares each row whose number has that bit equal to `wanted` with the row `distance` on.
    const auto pass = [&](std::size_t wanted, std::size_t distance) HWY_ATTR {
      for (std::size_t i = 0; (i | wanted) + distance < rows; i = ((i | bit) + 1) & ~bit) {
        double* const low = table + (i | wanted) * sorted_together;
        order_rows(low, low + distance * sorted_together);
      }
    };
    pass(0, bit);
    for (std::size_t reach = top; reach > bit; reach /= 2) pass(bit, reach - bit);
  }
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(sort_columns);

void sort_columns(std::span<double> table) {
  HWY_DYNAMIC_DISPATCH(sort_columns)(table.data(), table.size() / sorted_together);
}

}  // namespace pairstream::simd
#endif
