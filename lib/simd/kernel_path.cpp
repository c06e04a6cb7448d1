#include "simd/kernel_path.hpp"

#include <array>

#include "pairstream/kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/kernel_path.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/exp-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// One point walks from `from` to `to` while another walks back, both in the coordinates' order.
// Each step changes one term of their squared distances to the centres.
void radial_shares(const float* from, const float* to, const Radial& kernel, const float* weights,
                   std::span<double> shares) {
  const hn::CappedTag<float, lanes> tag;
  const Block& centres = kernel.centres;
  const auto square = [&](const float* z, std::size_t k, std::size_t c) HWY_ATTR {
    const auto gap = hn::Set(tag, z[k]) - hn::LoadU(tag, centres.data + k * centres.stride + c);
    return gap * gap;
  };
  alignas(64) std::array<float, padded(max_budget)> outward;
  alignas(64) std::array<float, padded(max_budget)> homeward;
  for (std::size_t c = 0; c < centres.columns; c += hn::Lanes(tag)) {
    auto of_from = hn::Zero(tag);
    auto of_to = hn::Zero(tag);
    for (std::size_t k = 0; k < shares.size(); ++k) {
      of_from = of_from + square(from, k, c);
      of_to = of_to + square(to, k, c);
    }
    hn::Store(of_from, tag, &outward[c]);
    hn::Store(of_to, tag, &homeward[c]);
  }

  double last_lead = 0;
  for (std::size_t steps = 0; steps <= shares.size(); ++steps) {
    auto leads = hn::Zero(tag);
    for (std::size_t c = 0; c < centres.columns; c += hn::Lanes(tag)) {
      Registers<decltype(tag), 2> values{hn::Load(tag, &outward[c]), hn::Load(tag, &homeward[c])};
      if (steps < shares.size()) {
        const auto change = square(to, steps, c) - square(from, steps, c);
        hn::Store(values[0] + change, tag, &outward[c]);
        hn::Store(values[1] - change, tag, &homeward[c]);
      }
      for (auto& value : values) {
        value = hn::Max(value, hn::Zero(tag));
        if (kernel.root) value = hn::Sqrt(value);
      }
      decay<2>(tag, values, kernel.gamma);
      leads = hn::MulAdd(hn::LoadU(tag, weights + c), values[0] - values[1], leads);
    }
    const double lead = hn::GetLane(hn::SumOfLanes(tag, leads));
    if (steps > 0) shares[steps - 1] = (lead - last_lead) / 2;
    last_lead = lead;
  }
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(radial_shares);

void radial_shares(const float* from, const float* to, const Radial& kernel, const float* weights,
                   std::span<double> shares) {
  HWY_DYNAMIC_DISPATCH(radial_shares)(from, to, kernel, weights, shares);
}

}  // namespace pairstream::simd
#endif
