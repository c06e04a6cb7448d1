// Included once per instruction set, so its guard toggles as Highway's own do.
#if defined(PAIRSTREAM_SIMD_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PAIRSTREAM_SIMD_TILE_INL
#undef PAIRSTREAM_SIMD_TILE_INL
#else
#define PAIRSTREAM_SIMD_TILE_INL
#endif

#include <hwy/highway.h>

#include "simd/matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Not std::array, whose constructor lacks the target attributes that NEON's vectors need.
template <class Tag, std::size_t Count>
using Registers = hn::Vec<Tag>[Count];  // NOLINT(modernize-avoid-c-arrays)

/// The left factor of a product, as a[row * row_step + inner * inner_step], so that it may be a
/// matrix, its transpose or one vector.
template <class T>
struct Left {
  const T* data;
  std::size_t row_step;
  std::size_t inner_step;
};

/// What a product does to its destination.
enum class Sum { add, subtract, replace };

/// out += a b, or as `How` says, on Rows rows and Vectors vectors of columns, all held in
/// registers.
template <std::size_t Rows, std::size_t Vectors, class T, Sum How = Sum::add>
HWY_INLINE void add_tile(Left<T> a, BasicBlock<T> b, T* out, std::size_t out_stride) {
  const hn::CappedTag<T, lanes> tag;
  constexpr std::size_t width = hn::MaxLanes(tag);
  Registers<decltype(tag), Rows * Vectors> sums;
  HWY_UNROLL(16)
  for (std::size_t s = 0; s < Rows * Vectors; ++s) {
    sums[s] = How == Sum::replace
                  ? hn::Zero(tag)
                  : hn::LoadU(tag, out + s / Vectors * out_stride + s % Vectors * width);
  }
  for (std::size_t k = 0; k < b.rows; ++k) {
    HWY_UNROLL(16)
    for (std::size_t s = 0; s < Rows * Vectors; ++s) {
      const auto left = hn::Set(tag, a.data[s / Vectors * a.row_step + k * a.inner_step]);
      const auto right = hn::LoadU(tag, b.data + k * b.stride + s % Vectors * width);
      sums[s] = How == Sum::subtract ? hn::NegMulAdd(left, right, sums[s])
                                     : hn::MulAdd(left, right, sums[s]);
    }
  }
  HWY_UNROLL(16)
  for (std::size_t s = 0; s < Rows * Vectors; ++s) {
    hn::StoreU(sums[s], tag, out + s / Vectors * out_stride + s % Vectors * width);
  }
}

/// out += a b on Rows rows: the widest tiles first, then narrower ones for what is left.
template <std::size_t Rows, std::size_t Vectors, class T, Sum How = Sum::add>
HWY_INLINE void add_panel(Left<T> a, BasicBlock<T> b, T* out, std::size_t out_stride) {
  if (b.rows == 0) return;  // An empty matrix has no address to step from.
  constexpr std::size_t step = Vectors * hn::MaxLanes(hn::CappedTag<T, lanes>());
  for (; b.columns >= step; b.columns -= step, b.data += step, out += step) {
    add_tile<Rows, Vectors, T, How>(a, b, out, out_stride);
  }
  if constexpr (Vectors > 1) add_panel<Rows, Vectors - 1, T, How>(a, b, out, out_stride);
}

// Twelve sums and their operands fill the sixteen registers of AVX2.
constexpr std::size_t panel_rows = 4;
constexpr std::size_t panel_vectors = 3;
constexpr std::size_t row_vectors = 9;

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
