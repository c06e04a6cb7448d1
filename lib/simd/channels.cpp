#include "simd/channels.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/channels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::channels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using simd::HWY_NAMESPACE::Registers;

using Tag = hn::CappedTag<float, tile>;
using Vector = hn::Vec<Tag>;
constexpr Tag tag;

// Where vectors are wide enough, a `Joint` one holds a reading's series and its residual's.
using JointTag = hn::CappedTag<float, 2 * tile>;
using Joint = hn::Vec<JointTag>;
constexpr JointTag joint;
#if HWY_CAP_GE512
constexpr std::size_t joint_series = 2;
HWY_INLINE Joint join(std::size_t /*series*/, Vector of_reading, Vector of_residual) {
  return hn::Combine(joint, of_residual, of_reading);
}
HWY_INLINE Vector first_series(Joint value) { return hn::LowerHalf(tag, value); }
HWY_INLINE Vector last_series(Joint value) { return hn::UpperHalf(tag, value); }
HWY_INLINE Vector series_sum(Joint value) { return first_series(value) + last_series(value); }
#else
constexpr std::size_t joint_series = 1;
HWY_INLINE Joint join(std::size_t series, Vector of_reading, Vector of_residual) {
  return series % 2 == 0 ? of_reading : of_residual;
}
HWY_INLINE Vector first_series(Joint value) { return value; }
HWY_INLINE Vector last_series(Joint value) { return value; }
HWY_INLINE Vector series_sum(Joint value) { return value; }
#endif

/// Most incidents last a few rows, and the slowest span is still high long after one.
constexpr std::array<float, spans.size()> span_weights{1, 2, 1, 0.5};
/// Caps a squared standard score, so that one sensor cannot dominate.
constexpr float score_cap = 30;
/// A step's size has a longer tail than a level, so its standard score gets less weight.
constexpr float step_evidence = 0.5;
/// A row counts less towards the relations if a reading is further out than this.
constexpr float related_limit = 8;
/// A deviation is learned as at most this many standard deviations.
constexpr float learned_limit = 3;
/// Beyond this many, its weight falls as the inverse square.
constexpr float full_weight_limit = 6;
/// A series whose slowest channel is this far out is in a lasting fault, and is not learned.
constexpr float lasting_limit = 5;
/// A short record has not seen every normal state, so no weight is under (this / rows)^2.
constexpr float eager_rows = 256;
constexpr float least_rows = 24;
/// Older rows fade, which also keeps each step above the rounding of a float.
constexpr float most_rows = 65536;
/// Of the reading's standard deviation. Anything finer is the rounding of an exact relation.
constexpr float finest_share = 2e-4;
/// In a sensor's units. Sums of squares of it stay within a float.
constexpr double largest_reading = 1e12;
constexpr float finest_sd = 1e-9;

HWY_INLINE Vector all(float value) { return hn::Set(tag, value); }
HWY_INLINE Joint both(float value) { return hn::Set(joint, value); }

/// The fields of one vector of sensors.
template <class T>
struct Fields {
  HWY_INLINE Fields(T* table, std::size_t fields, std::size_t sensor)
      : first(table + sensor / tile * tile * fields + sensor % tile) {}
  HWY_INLINE Vector operator[](std::size_t field) const {
    return hn::Load(tag, first + field * tile);
  }
  HWY_INLINE void set(std::size_t field, Vector value) const {
    hn::Store(value, tag, first + field * tile);
  }
  [[nodiscard]] HWY_INLINE Joint joined(std::size_t field) const {
    return hn::Load(joint, first + field * tile);
  }
  HWY_INLINE void set_joined(std::size_t field, Joint value) const {
    hn::Store(value, joint, first + field * tile);
  }
  T* first;
};

/// Clips a value at `farthest`, and raises `beyond` to its standard score if it did. A channel that
/// has never varied has no scale, and is not clipped.
HWY_INLINE Vector limited(Vector value, const Fields<const float>& normal, Series series,
                          float& beyond) {
  const std::size_t c = channel(series, 0);
  const Vector gap = hn::Sub(value, normal[usual::mean + c]);
  const Vector size = hn::Mul(hn::Abs(gap), normal[usual::inverse_sd + c]);
  const auto far =
      hn::And(hn::Gt(size, all(farthest)), hn::Gt(normal[usual::variance + c], all(0)));
  if (HWY_LIKELY(hn::AllFalse(tag, far))) return value;
  beyond = std::max(beyond, hn::GetLane(hn::MaxOfLanes(tag, hn::IfThenElseZero(far, size))));
  return hn::IfThenElse(far, hn::MulAdd(gap, hn::Div(all(farthest), size), normal[usual::mean + c]),
                        value);
}

using Wide = hn::CappedTag<double, tile>;

/// Converts the readings from `first` on, a vector at a time, and returns where it stopped.
template <class Doubles>
HWY_INLINE std::size_t convert(Doubles wide, const Input& input, std::size_t first, float* out) {
  const hn::Rebind<float, Doubles> narrow;
  const auto most = hn::Set(wide, largest_reading);
  for (; first + hn::Lanes(wide) <= input.row.size(); first += hn::Lanes(wide)) {
    const auto value =
        hn::Mul(hn::Sub(hn::LoadU(wide, &input.row[first]), hn::LoadU(wide, input.centres + first)),
                hn::LoadU(wide, input.inverse_scales + first));
    const auto kept =
        hn::IfThenElse(hn::Gt(hn::Abs(value), most), hn::CopySign(most, value), value);
    hn::StoreU(hn::DemoteTo(narrow, kept), narrow, out + first);
  }
  return first;
}

Taken take(const float* table, const Input& input, std::span<float> readings, float* held) {
  convert(hn::CappedTag<double, 1>(), input, convert(Wide(), input, 0, readings.data()),
          readings.data());
  Taken taken;
  std::size_t count = 0;
  for (std::size_t j = 0; j < readings.size(); j += hn::Lanes(tag)) {
    const Vector value =
        limited(hn::Load(tag, &readings[j]), {table, usual::fields, j}, reading, taken.beyond);
    const auto present = hn::Eq(value, value);
    hn::Store(value, tag, &readings[j]);
    hn::Store(hn::IfThenElse(present, value, hn::Load(tag, held + j)), tag, held + j);
    count += hn::CountTrue(tag, present);
  }
  taken.whole = count == input.row.size();
  return taken;
}

template <class Columns>
HWY_INLINE void explain_columns(Columns columns, const Block& weights, const float* values,
                                float* residuals) {
  const std::size_t size = weights.rows - 1;
  for (std::size_t j = 0; j < size; j += hn::Lanes(columns)) {
    const auto row = [&](std::size_t k) HWY_ATTR {
      return hn::Load(columns, weights.data + k * weights.stride + j);
    };
    const auto add = [&](std::size_t k, auto sum)
                         HWY_ATTR { return hn::MulAdd(hn::Set(columns, values[k]), row(k), sum); };
    // Four sums, so that each step need not wait for the last.
    auto a = row(size);
    auto b = hn::Zero(columns);
    auto c = b;
    auto d = b;
    std::size_t k = 0;
    for (; k + 4 <= size; k += 4) {
      a = add(k, a);
      b = add(k + 1, b);
      c = add(k + 2, c);
      d = add(k + 3, d);
    }
    for (; k < size; ++k) a = add(k, a);
    hn::Store((a + b) + (c + d), columns, residuals + j);
  }
}

void explain(const Block& weights, const float* values, float* residuals) {
  if (weights.rows - 1 <= tile) {
    explain_columns(tag, weights, values, residuals);
  } else {
    explain_columns(joint, weights, values, residuals);
  }
}

/// What `judge` gathers over the sensors.
struct Sums {
  Joint score;
  Joint weights;
  Registers<JointTag, spans.size()> excess;
  Registers<JointTag, spans.size()> largest;  ///< Only its last series counts.
};

/// Smooths the series from `First` on that one vector holds, and returns their blame.
template <std::size_t First>
HWY_INLINE Joint judge_series(const Fields<const float>& normal, const Fields<float>& past,
                              Joint input, float age, float allowance, Sums& sums) {
  const auto present = hn::Eq(input, input);
  Joint blame = both(0);
#pragma GCC unroll 4
  for (std::size_t span = 0; span < spans.size(); ++span) {
    const std::size_t c = channel(First, span);
    const Joint before = past.joined(recent::smoothed + c);
    const Joint rate = both(1 / std::min(spans[span], age));
    const Joint now = hn::IfThenElse(
        present, span == 0 ? input : hn::MulAdd(rate, input - before, before), before);
    past.set_joined(recent::smoothed + c, now);
    if (age <= spans[span]) continue;
    const Joint score =
        (now - normal.joined(usual::mean + c)) * normal.joined(usual::inverse_sd + c);
    const Joint size = hn::IfThenElseZero(present, hn::Min(hn::Abs(score), both(farthest)));
    const Joint weight = both(span_weights[span]);
    const Joint square = size * size;
    // A constant sensor is not counted, so that it does not dilute the others.
    sums.weights = hn::IfThenElse(size > both(0), sums.weights + weight, sums.weights);
    sums.score = hn::MulAdd(weight, hn::Min(square, both(score_cap)), sums.score);
    blame = hn::MulAdd(weight, square, blame);
    sums.excess[span] = hn::MulAdd(both(First < reading_step ? 1 : step_evidence),
                                   hn::Max(size - both(allowance), both(0)), sums.excess[span]);
    if (First + joint_series - 1 == (span == 0 ? residual_step : residual)) {
      sums.largest[span] = hn::Max(sums.largest[span], size);
    }
  }
  return blame;
}

/// The same for a reading's series and its residual's, which is the next.
template <std::size_t First>
HWY_INLINE Joint judge_pair(const Fields<const float>& normal, const Fields<float>& past,
                            Vector of_reading, Vector of_residual, float age, float allowance,
                            Sums& sums) {
  const Joint blame =
      judge_series<First>(normal, past, join(First, of_reading, of_residual), age, allowance, sums);
  if constexpr (joint_series == 2) return blame;
  return blame + judge_series<First + 1>(normal, past, join(First + 1, of_reading, of_residual),
                                         age, allowance, sums);
}

/// Reduces each of four vectors to one number. Side by side, that takes half of the steps.
template <class Reduce>
HWY_INLINE void reduce_four(const Registers<Tag, 4>& four, Reduce reduce, float* out) {
#if HWY_TARGET == HWY_SCALAR
  for (std::size_t k = 0; k < 4; ++k) out[k] = hn::GetLane(four[k]);
  (void)reduce;
#else
  const hn::FixedTag<float, 4> quad;
  const auto halve = [&](Vector value) HWY_ATTR {
#if HWY_CAP_GE256
    return reduce(hn::LowerHalf(quad, value), hn::UpperHalf(quad, value));
#else
    return value;
#endif
  };
  const auto merge = [&](auto a, auto b) HWY_ATTR {
    return reduce(hn::ConcatEven(quad, b, a), hn::ConcatOdd(quad, b, a));
  };
  hn::StoreU(merge(merge(halve(four[0]), halve(four[1])), merge(halve(four[2]), halve(four[3]))),
             quad, out);
#endif
}

HWY_INLINE void add_up(const Sums& sums, Totals& totals) {
  const auto add = [](auto a, auto b) HWY_ATTR { return hn::Add(a, b); };
  const auto larger = [](auto a, auto b) HWY_ATTR { return hn::Max(a, b); };
  std::array<float, 4> score;
  reduce_four({series_sum(sums.score), series_sum(sums.weights), all(0), all(0)}, add,
              score.data());
  totals.score = score[1] > 0 ? score[0] / score[1] : 0;
  Registers<Tag, spans.size()> excess;
  Registers<Tag, spans.size()> largest;
#pragma GCC unroll 4
  for (std::size_t span = 0; span < spans.size(); ++span) {
    excess[span] = series_sum(sums.excess[span]);
    largest[span] = last_series(sums.largest[span]);
  }
  reduce_four(excess, add, totals.evidence.data());
  reduce_four(largest, larger, &totals.evidence[spans.size()]);
}

void judge(const float* table, const Pass& pass, float allowance, Totals& totals) {
  const Joint zero = both(0);
  Sums sums{zero, zero, {zero, zero, zero, zero}, {zero, zero, zero, zero}};
  float beyond = 0;
  Vector most_blame = all(0);
  Vector most_blamed = all(0);
  const float age = pass.age;
  for (std::size_t j = 0; j < pass.readings.size(); j += hn::Lanes(tag)) {
    const Fields normal(table, usual::fields, j);
    const Fields past(pass.recent, recent::fields, j);
    const Vector value = hn::Load(tag, &pass.readings[j]);
    const Vector rest = hn::Load(tag, pass.residuals + j);
    const Vector level = past[recent::smoothed + channel(reading, 2)];
    const Vector lag = past[recent::smoothed + channel(reading, 0)] - level;
    const Vector lead = value - level;
    past.set(recent::lag, lag);
    past.set(recent::lead, hn::IfThenElseZero(hn::Eq(value, value), lead));
    const Vector step = limited(hn::Abs(hn::NegMulAdd(normal[usual::persistence], lag, lead)),
                                normal, reading_step, beyond);
    const Vector rest_level = past[recent::residual_level];
    const Vector rest_lead = rest - rest_level;
    past.set(recent::residual_level,
             hn::MulAdd(hn::IfThenElseZero(hn::Eq(rest_lead, rest_lead), rest_lead),
                        all(1 / spans[1]), rest_level));
    const Vector rest_step = limited(hn::Abs(rest_lead), normal, residual_step, beyond);
    const Joint of_levels = judge_pair<reading>(
        normal, past, value, limited(rest, normal, residual, beyond), age, allowance, sums);
    const Vector blame = series_sum(
        of_levels + judge_pair<reading_step>(normal, past, step, rest_step, age, allowance, sums));
    past.set(recent::blame, blame);
    most_blamed = hn::IfThenElse(blame > most_blame, all(static_cast<float>(j)), most_blamed);
    most_blame = hn::Max(most_blame, blame);
  }
  add_up(sums, totals);
  totals.beyond = beyond;
  const auto is_less = most_blame < hn::MaxOfLanes(tag, most_blame);
  totals.sensor = static_cast<std::uint32_t>(hn::GetLane(
      hn::MinOfLanes(tag, hn::IfThenElse(is_less, all(1e9), most_blamed + hn::Iota(tag, 0)))));
}

/// Returns the weight that it gave the row. `least_variance` is what rounding alone would give.
template <class Mask>
HWY_INLINE Joint learn_channel(const Fields<float>& normal, std::size_t c, Joint value,
                               Mask present, Mask lasting, Joint least_variance, float rows) {
  const Joint mean = normal.joined(usual::mean + c);
  const Joint variance = normal.joined(usual::variance + c);
  const Joint learned = normal.joined(usual::weight + c);
  const Joint gap = value - mean;
  const Joint size =
      hn::IfThenElseZero(variance > both(0), hn::Abs(gap) * normal.joined(usual::inverse_sd + c));
  const Joint shrink = both(1) / hn::Max(size, both(learned_limit));
  const Joint ratio = hn::Max(hn::IfThenZeroElse(lasting, shrink * both(full_weight_limit)),
                              both(eager_rows) / hn::Max(learned, both(1)));
  const Joint weight = hn::IfThenElseZero(present, hn::Min(ratio * ratio, both(1)));
  const Joint total = hn::Min(hn::MulAdd(weight, both(rows), learned), both(most_rows));
  const Joint rate = weight * both(rows) / hn::Max(total, both(finest_sd));
  const Joint taken = gap * (shrink * both(learned_limit));
  const Joint spread = (both(1) - rate) * hn::MulAdd(rate * taken, taken, variance);
  normal.set_joined(usual::mean + c, hn::MulAdd(rate, taken, mean));
  normal.set_joined(usual::variance + c, spread);
  normal.set_joined(usual::weight + c, total);
  const auto enough = hn::Ge(total, both(std::max(least_rows, spans[span_of(c)] / 2)));
  normal.set_joined(usual::inverse_sd + c,
                    hn::IfThenElseZero(enough, both(1) / hn::Sqrt(spread + least_variance)));
  return weight;
}

HWY_INLINE void learn_persistence(const Fields<float>& normal, const Fields<float>& past,
                                  Vector weight) {
  const Vector rate = weight / hn::Max(normal[usual::weight], all(1));
  const Vector lag = past[recent::lag];
  const Vector lead = past[recent::lead];
  const Vector square =
      hn::MulAdd(rate, hn::MulSub(lag, lag, normal[usual::lag_square]), normal[usual::lag_square]);
  const Vector product = hn::MulAdd(rate, hn::MulSub(lag, lead, normal[usual::lag_product]),
                                    normal[usual::lag_product]);
  normal.set(usual::lag_square, square);
  normal.set(usual::lag_product, product);
  const Vector slope = product / (square + all(finest_sd * finest_sd));
  normal.set(usual::persistence, hn::Min(hn::Max(slope, all(-1)), all(1)));
}

void learn(float* table, const Pass& pass, float rows, float* trust) {
  for (std::size_t j = 0; j < pass.readings.size(); j += hn::Lanes(tag)) {
    const Fields normal(table, usual::fields, j);
    const Fields past(pass.recent, recent::fields, j);
    const auto size_of = [&](std::size_t c) HWY_ATTR {
      return hn::Abs((past.joined(recent::smoothed + c) - normal.joined(usual::mean + c)) *
                     normal.joined(usual::inverse_sd + c));
    };
    const Vector value = hn::Load(tag, &pass.readings[j]);
    const Vector rest = hn::Load(tag, pass.residuals + j);
    // Even in a short record, one outlier must not determine the relations.
    const Vector outlier =
        hn::IfThenElseZero(normal[usual::variance] > all(0), first_series(size_of(0)));
    const Vector share = all(related_limit) / hn::Max(outlier, all(related_limit));
    const Vector finest = hn::MulAdd(normal[usual::variance], all(finest_share * finest_share),
                                     all(finest_sd * finest_sd));
    Vector least = share * share;
    for (std::size_t series = 0; series < series_count; series += joint_series) {
      const Joint input = join(series, value, rest);
      const auto present = hn::Eq(input, input);
      const auto lasting = size_of(channel(series, slowest)) > both(lasting_limit);
      for (std::size_t span = 0; span < spans.size() && spans[span] < pass.age; ++span) {
        const std::size_t c = channel(series, span);
        const Vector rounded = hn::MulAdd(normal[usual::rounding], all(1 / spans[span]), finest);
        const Joint weight = learn_channel(normal, c, past.joined(recent::smoothed + c), present,
                                           lasting, join(series, rounded, rounded), rows);
        if (span > 0 || series >= reading_step) continue;
        const Joint allowed = hn::IfThenElse(present, weight, both(1));
        least = hn::Min(least, first_series(allowed));
        if (series == reading) {
          learn_persistence(normal, past,
                            hn::IfThenElseZero(hn::Eq(value, value), least * all(rows)));
        }
        least = hn::Min(least, last_series(allowed));
      }
    }
    // A residual that used to exist and is now missing depends on a missing reading.
    const auto had = normal[usual::weight + channel(residual, 0)] > all(0);
    least = hn::IfThenZeroElse(hn::AndNot(hn::Eq(rest, rest), had), least);
    hn::Store(hn::IfThenElse(hn::Eq(value, value), least, all(1)), tag, trust + j);
  }
}

void add_moments(const float* x, std::size_t size, double weight, double* sums) {
  const Wide wide;
  const hn::Rebind<float, Wide> narrow;
  const std::size_t stride = in_whole_tiles(size);
  for (std::size_t j = 0; j < size; j += hn::Lanes(wide)) {
    const auto part = hn::PromoteTo(wide, hn::Load(narrow, &x[j])) * hn::Set(wide, weight);
    const auto add = [&](std::size_t i, double factor) HWY_ATTR {
      double* sum = sums + i * stride + j;
      hn::Store(hn::MulAdd(part, hn::Set(wide, factor), hn::Load(wide, sum)), wide, sum);
    };
    for (std::size_t i = 0; i < std::min(j + hn::Lanes(wide), size); ++i) add(i, x[i]);
    add(size, 1);
  }
}

}  // namespace pairstream::simd::channels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::simd::channels {

HWY_EXPORT(take);
HWY_EXPORT(explain);
HWY_EXPORT(judge);
HWY_EXPORT(learn);
HWY_EXPORT(add_moments);

Taken take(const float* usual, const Input& input, std::span<float> readings, float* held) {
  return HWY_DYNAMIC_DISPATCH(take)(usual, input, readings, held);
}

void explain(const Block& weights, const float* values, float* residuals) {
  HWY_DYNAMIC_DISPATCH(explain)(weights, values, residuals);
}

void judge(const float* usual, const Pass& pass, float allowance, Totals& totals) {
  HWY_DYNAMIC_DISPATCH(judge)(usual, pass, allowance, totals);
}

void learn(float* usual, const Pass& pass, float rows, float* trust) {
  HWY_DYNAMIC_DISPATCH(learn)(usual, pass, rows, trust);
}

void add_moments(const float* x, std::size_t size, double weight, double* sums) {
  HWY_DYNAMIC_DISPATCH(add_moments)(x, size, weight, sums);
}

}  // namespace pairstream::simd::channels
#endif
