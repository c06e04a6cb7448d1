#include "simd/kernel_row.hpp"

#include <algorithm>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/kernel_row.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/exp-inl.hpp"
#include "simd/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// The readings' distance from their centres, from column `j` on, with the gaps closed.
template <class Tag>
HWY_INLINE hn::Vec<Tag> offsets(Tag tag, std::size_t j, std::span<const double> x,
                                const Units& units) {
  const auto whole = hn::Sub(hn::LoadU(tag, &x[j]), hn::LoadU(tag, units.centre + j));
  auto offset = whole;
  for (std::size_t at = j; at < units.gaps.size(); at += 3 * x.size()) {
    const auto start = hn::LoadU(tag, &units.gaps[at]);
    const auto end = hn::LoadU(tag, &units.gaps[at + x.size()]);
    const auto crossed =
        hn::Sub(hn::Clamp(whole, start, end), hn::Clamp(hn::Zero(tag), start, end));
    offset = hn::NegMulAdd(crossed, hn::LoadU(tag, &units.gaps[at + 2 * x.size()]), offset);
  }
  return offset;
}

/// Standardises whole vectors of at most Lanes from `j` on, then the rest in narrower ones.
template <std::size_t Lanes, class T>
HWY_INLINE void standardise_from(std::size_t j, std::span<const double> x, const Units& units,
                                 T* z) {
  const hn::CappedTag<double, Lanes> wide;
  const hn::Rebind<float, decltype(wide)> narrow;
  const hn::Rebind<T, decltype(wide)> out;
  const auto limit =
      hn::Set(wide, std::is_same_v<T, float> ? 1e12 : 1e100);  // Its square must sum.
  for (; j + hn::Lanes(wide) <= x.size(); j += hn::Lanes(wide)) {
    auto exact = hn::Mul(offsets(wide, j, x, units), hn::LoadU(wide, units.inverse_scale + j));
    exact = hn::IfThenZeroElse(hn::IsNaN(exact), hn::Clamp(exact, hn::Neg(limit), limit));
    hn::Vec<decltype(out)> value;
    auto stretch = hn::Set(out, 1);
    if constexpr (std::is_same_v<T, float>) {
      value = hn::DemoteTo(narrow, exact);
      if (units.stretch != nullptr) stretch = hn::LoadU(narrow, units.stretch + j);
    } else {
      value = exact;
      if (units.stretch != nullptr)
        stretch = hn::PromoteTo(wide, hn::LoadU(narrow, units.stretch + j));
    }
    if (units.squash) {
      const auto relative = hn::Mul(value, hn::Set(out, 1 / squash_limit));
      value = hn::Div(value, hn::Sqrt(hn::MulAdd(relative, relative, hn::Set(out, 1))));
    }
    hn::StoreU(hn::Mul(value, stretch), out, z + j);
  }
  if constexpr (Lanes > 1) standardise_from<Lanes / 2>(j, x, units, z);
}

void standardise_floats(std::span<const double> x, const Units& units, float* z) {
  standardise_from<8>(0, x, units, z);
}

void standardise_rows(std::span<const std::span<const double>> rows, const Units& units, float* z,
                      std::size_t stride) {
  const hn::CappedTag<float, lanes> tag;
  for (const std::span<const double> x : rows) {
    const std::size_t end = padded(x.size());
    for (std::size_t j = end - lanes; j < end; j += hn::Lanes(tag))
      hn::StoreU(hn::Zero(tag), tag, z + j);
    standardise_from<8>(0, x, units, z);
    z += stride;
  }
}

void standardise_doubles(std::span<const double> x, const Units& units, double* z) {
  standardise_from<8>(0, x, units, z);
}

/// Takes Vectors vectors of centres at a time for each of Points points, so that their sums overlap
/// in the pipeline and share their loads.
template <std::size_t Points, std::size_t Vectors>
HWY_INLINE void radial_from(std::size_t j, const float* z, std::size_t stride, const Radial& kernel,
                            float* out, std::size_t out_stride) {
  const hn::CappedTag<float, lanes> tag;
  const std::size_t width = hn::Lanes(tag);
  const auto [centres, gamma, root] = kernel;
  for (; j + Vectors * width <= centres.columns; j += Vectors * width) {
    Registers<decltype(tag), Points * Vectors> distances;
    HWY_UNROLL(16)
    for (auto& distance : distances) distance = hn::Zero(tag);
    for (std::size_t k = 0; k < centres.rows; ++k) {
      const float* coordinates = centres.data + k * centres.stride + j;
      HWY_UNROLL(16)
      for (std::size_t s = 0; s < Points * Vectors; ++s) {
        const auto gap = hn::Sub(hn::Set(tag, z[s % Points * stride + k]),
                                 hn::LoadU(tag, coordinates + s / Points * width));
        distances[s] = hn::MulAdd(gap, gap, distances[s]);
      }
    }
    if (root) {
      HWY_UNROLL(16)
      for (auto& distance : distances) distance = hn::Sqrt(distance);
    }
    constexpr std::size_t group = std::min<std::size_t>(Points * Vectors, 4);
    HWY_UNROLL(4)
    for (std::size_t s = 0; s < Points * Vectors; s += group)
      decay<group>(tag, distances + s, gamma);
    HWY_UNROLL(16)
    for (std::size_t s = 0; s < Points * Vectors; ++s) {
      hn::StoreU(distances[s], tag, out + s % Points * out_stride + j + s / Points * width);
    }
  }
  if constexpr (Vectors > 1)
    radial_from<Points, Vectors / 2>(j, z, stride, kernel, out, out_stride);
}

void radial_row(const float* z, const Radial& kernel, float* out) {
  radial_from<1, 8>(0, z, 0, kernel, out, 0);
}

void radial_rows(const Block& z, const Radial& kernel, float* out, std::size_t out_stride) {
  // Four points need the thirty-two registers of AVX-512.
  constexpr std::size_t together = hn::MaxLanes(hn::CappedTag<float, lanes>()) == lanes ? 4 : 2;
  // With few columns there are few loads to share, and a full row of centres overlaps as well.
  const bool shares = kernel.centres.rows > lanes || kernel.centres.columns < 8 * lanes;
  std::size_t i = 0;
  for (; shares && i + together <= z.rows; i += together) {
    radial_from<together, 4>(0, z.data + i * z.stride, z.stride, kernel, out + i * out_stride,
                             out_stride);
  }
  for (; i < z.rows; ++i)
    radial_from<1, 8>(0, z.data + i * z.stride, 0, kernel, out + i * out_stride, 0);
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(radial_row);
HWY_EXPORT(radial_rows);
HWY_EXPORT(standardise_doubles);
HWY_EXPORT(standardise_floats);
HWY_EXPORT(standardise_rows);

void standardise(std::span<const double> x, const Units& units, float* z) {
  HWY_DYNAMIC_DISPATCH(standardise_floats)(x, units, z);
}

void standardise(std::span<const double> x, const Units& units, double* z) {
  HWY_DYNAMIC_DISPATCH(standardise_doubles)(x, units, z);
}

void standardise_padded(std::span<const std::span<const double>> rows, const Units& units, float* z,
                        std::size_t stride) {
  HWY_DYNAMIC_DISPATCH(standardise_rows)(rows, units, z, stride);
}

void radial_row(const float* z, const Radial& kernel, float* out) {
  HWY_DYNAMIC_DISPATCH(radial_row)(z, kernel, out);
}

void radial_rows(const Block& z, const Radial& kernel, float* out, std::size_t out_stride) {
  HWY_DYNAMIC_DISPATCH(radial_rows)(z, kernel, out, out_stride);
}

}  // namespace pairstream::simd
#endif
