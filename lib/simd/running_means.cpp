#include "simd/running_means.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/running_means.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// These keep a term within a float's range, and the means of a constant series from becoming
/// subnormal.
constexpr double largest_reading = 1e30;
constexpr double faintest_reading = 1e-200;

/// When a reading is clipped by more than `wild_cut` times the noise, the noise is multiplied by
/// `wild_growth`, starting from a value too small for a float. Rare glitches therefore have no
/// effect, but frequent pulses on a constant series raise the noise until they pass.
constexpr double wild_cut = 64;
constexpr double wild_growth = 4;
constexpr double wild_seed = 1e-55;

/// One vector of series, out of `n`. `Settled` ones all have a reading, and a full count.
template <bool Settled, class Tag>
HWY_INLINE void update_lanes(Tag tag, hn::Vec<Tag> given, double reach, std::size_t n,
                             double* state, float* terms) {
  const auto all = [&](double value) HWY_ATTR { return hn::Set(tag, value); };
  const auto load = [&](std::size_t part) HWY_ATTR { return hn::LoadU(tag, state + part * n); };
  const auto present = hn::Eq(given, given);
  const auto store = [&](std::size_t part, auto value) HWY_ATTR {
    hn::StoreU(Settled ? value : hn::IfThenElse(present, value, load(part)), tag, state + part * n);
  };
  const auto give = [&](std::size_t term, auto value) HWY_ATTR {
    const hn::Rebind<float, Tag> narrow;
    hn::StoreU(hn::DemoteTo(narrow, Settled ? value : hn::IfThenElse(present, value, given)),
               narrow, terms + term * n);
  };

  const auto x =
      hn::Min(hn::Max(given, all(-largest_reading)), all(largest_reading)) + all(faintest_reading);
  auto last = load(last_reading);
  auto noise = load(mean_noise);
  hn::Vec<Tag> means[] = {load(0), load(1), load(2), load(3)};  // NOLINT(*-avoid-c-arrays)
  auto far = all(reach) * noise;
  auto least_rate = hn::Zero(tag);
  if constexpr (!Settled) {
    // At the third reading, restart the means from the median, to exclude a glitch among the three.
    const auto count = load(reading_count);
    const auto first = means[0] + means[0] - last;
    const auto median = hn::Min(hn::Max(x, hn::Min(first, last)), hn::Max(first, last));
    const auto nearest = hn::Min(hn::Abs(x - median), hn::Abs(first - last));
    const auto third = hn::Eq(count, all(2));
    for (auto& mean : means) {
      mean = hn::IfThenElse(hn::Eq(count, all(0)), x, hn::IfThenElse(third, median, mean));
    }
    noise = hn::IfThenElse(third, nearest, noise);
    far = hn::IfThenElse(hn::Lt(count, all(2)), all(4 * largest_reading), all(reach) * noise);
    const auto counted = hn::Min(count + all(1), all(mean_spans.back()));
    store(reading_count, counted);
    least_rate = all(1) / counted;
  }
  const auto rate = [&](std::size_t k) HWY_ATTR {
    return Settled ? all(1 / mean_spans[k]) : hn::Max(all(1 / mean_spans[k]), least_rate);
  };

  const auto level =
      hn::Min(hn::Max(x, hn::Min(last, means[1]) - far), hn::Max(last, means[1]) + far);
  store(last_reading, x);
  const auto cut = hn::Abs(x - level);
  noise = hn::IfThenElse(hn::Gt(cut, all(wild_cut) * noise),
                         hn::Max(all(wild_growth) * noise, all(wild_seed) * cut), noise);
  store(mean_noise, noise + rate(3) * (hn::Abs(level - means[1]) + all(faintest_reading) - noise));
  give(0, level);
  for (std::size_t k = 0; k < mean_spans.size(); ++k) {
    give(1 + k, level - means[k]);
    store(k, means[k] + rate(k) * (level - means[k]));
  }
  give(mean_terms - 2, hn::Abs(means[0] - means[3]));
  give(mean_terms - 1, hn::Abs(means[1] - means[2]));
}

/// The series from `j` on, in ever narrower vectors.
template <std::size_t Lanes>
HWY_INLINE void update_from(std::size_t j, std::span<const double> readings, double reach,
                            double* state, float* terms) {
  const hn::CappedTag<double, Lanes> tag;
  const std::size_t n = readings.size();
  for (; j + hn::Lanes(tag) <= n; j += hn::Lanes(tag)) {
    const auto x = hn::LoadU(tag, &readings[j]);
    const auto count = hn::LoadU(tag, state + reading_count * n + j);
    if (hn::AllTrue(tag, hn::And(hn::Eq(x, x), hn::Eq(count, hn::Set(tag, mean_spans.back()))))) {
      update_lanes<true>(tag, x, reach, n, state + j, terms + j);
    } else {
      update_lanes<false>(tag, x, reach, n, state + j, terms + j);
    }
  }
  if constexpr (Lanes > 1) {
    if (j < n) update_from<Lanes / 2>(j, readings, reach, state, terms);
  }
}

void update_means(std::span<const double> readings, double reach, double* state, float* terms) {
  update_from<8>(0, readings, reach, state, terms);
}

}  // namespace pairstream::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd {

HWY_EXPORT(update_means);

void update_means(std::span<const double> readings, double reach, double* state, float* terms) {
  HWY_DYNAMIC_DISPATCH(update_means)(readings, reach, state, terms);
}

}  // namespace pairstream::simd
#endif
