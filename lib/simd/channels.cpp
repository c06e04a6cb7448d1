#include "simd/channels.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/channels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pairstream::simd::channels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, lanes>;
using Vector = hn::Vec<Tag>;
constexpr Tag tag;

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
HWY_INLINE Vector clamp(Vector value, Vector bound) {
  return hn::Min(hn::Max(value, hn::Neg(bound)), bound);
}

/// The fields of one vector of sensors.
template <class T>
struct Fields {
  HWY_INLINE Fields(T* table, std::size_t fields, std::size_t sensor)
      : first(table + sensor / lanes * lanes * fields + sensor % lanes) {}
  HWY_INLINE Vector operator[](std::size_t field) const {
    return hn::Load(tag, first + field * lanes);
  }
  HWY_INLINE void set(std::size_t field, Vector value) const {
    hn::Store(value, tag, first + field * lanes);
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

using Wide = hn::CappedTag<double, lanes / 2>;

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

void explain(const Block& weights, const float* values, float* residuals) {
  const std::size_t size = weights.rows - 1;
  for (std::size_t j = 0; j < weights.columns; j += hn::Lanes(tag)) {
    const auto row = [&](std::size_t k)
                         HWY_ATTR { return hn::Load(tag, weights.data + k * weights.stride + j); };
    // Two sums, so that each step need not wait for the last.
    Vector even = row(size);
    Vector odd = size % 2 == 0 ? all(0) : hn::Mul(all(values[size - 1]), row(size - 1));
    for (std::size_t k = 0; k + 1 < size; k += 2) {
      even = hn::MulAdd(all(values[k]), row(k), even);
      odd = hn::MulAdd(all(values[k + 1]), row(k + 1), odd);
    }
    hn::Store(hn::Add(even, odd), tag, residuals + j);
  }
}

/// The sums over sensors that `judge` builds up.
struct Sums {
  Vector score;
  Vector weights;
  Vector evidence[Evidence().size()];  // NOLINT(modernize-avoid-c-arrays): a vector type.
};

/// Smooths one series of one vector of sensors, and returns its blame.
template <std::size_t Which>
HWY_INLINE Vector judge_series(const Fields<const float>& normal, const Fields<float>& past,
                               Vector input, float age, float allowance, Sums& sums) {
  const auto present = hn::Eq(input, input);
  Vector blame = all(0);
#pragma GCC unroll 4
  for (std::size_t span = 0; span < spans.size(); ++span) {
    const std::size_t c = channel(Which, span);
    const Vector before = past[recent::smoothed + c];
    const Vector rate = all(std::max(1 / spans[span], 1 / age));
    const Vector now = hn::IfThenElse(
        present, span == 0 ? input : hn::MulAdd(rate, hn::Sub(input, before), before), before);
    past.set(recent::smoothed + c, now);
    if (age <= spans[span]) continue;
    const Vector score =
        hn::Mul(hn::Sub(now, normal[usual::mean + c]), normal[usual::inverse_sd + c]);
    const Vector size = hn::IfThenElseZero(present, hn::Min(hn::Abs(score), all(farthest)));
    // A constant sensor is not counted, so that it does not dilute the others.
    const Vector weight = hn::IfThenElseZero(hn::Gt(size, all(0)), all(span_weights[span]));
    const Vector square = hn::Mul(size, size);
    sums.weights = hn::Add(sums.weights, weight);
    sums.score = hn::MulAdd(weight, hn::Min(square, all(score_cap)), sums.score);
    blame = hn::MulAdd(weight, square, blame);
    sums.evidence[span] =
        hn::MulAdd(all(Which < reading_step ? 1 : step_evidence),
                   hn::Max(hn::Sub(size, all(allowance)), all(0)), sums.evidence[span]);
    if (Which == (span == 0 ? residual_step : residual)) {
      sums.evidence[spans.size() + span] = hn::Max(sums.evidence[spans.size() + span], size);
    }
  }
  return blame;
}

Totals judge(const float* table, const Pass& pass, float allowance) {
  Totals totals;
  Sums sums;
  sums.score = sums.weights = all(0);
  for (Vector& each : sums.evidence) each = all(0);
  Vector most_blame = all(0);
  Vector most_blamed = all(0);
  const float age = pass.age;
  for (std::size_t j = 0; j < pass.readings.size(); j += hn::Lanes(tag)) {
    const Fields normal(table, usual::fields, j);
    const Fields past(pass.recent, recent::fields, j);
    const Vector value = hn::Load(tag, &pass.readings[j]);
    const Vector rest = hn::Load(tag, pass.residuals + j);
    const Vector level = past[recent::smoothed + channel(reading, 2)];
    const Vector lag = hn::Sub(past[recent::smoothed + channel(reading, 0)], level);
    const Vector lead = hn::Sub(value, level);
    past.set(recent::lag, lag);
    past.set(recent::lead, hn::IfThenElseZero(hn::Eq(value, value), lead));
    const Vector step = limited(hn::Abs(hn::NegMulAdd(normal[usual::persistence], lag, lead)),
                                normal, reading_step, totals.beyond);
    const Vector rest_level = past[recent::residual_level];
    const Vector rest_lead = hn::Sub(rest, rest_level);
    past.set(recent::residual_level,
             hn::MulAdd(hn::IfThenElseZero(hn::Eq(rest_lead, rest_lead), rest_lead),
                        all(1 / spans[1]), rest_level));
    const Vector rest_step = limited(hn::Abs(rest_lead), normal, residual_step, totals.beyond);
    Vector blame = judge_series<reading>(normal, past, value, age, allowance, sums);
    blame = hn::Add(blame, judge_series<reading_step>(normal, past, step, age, allowance, sums));
    blame = hn::Add(
        blame, judge_series<residual>(normal, past, limited(rest, normal, residual, totals.beyond),
                                      age, allowance, sums));
    blame =
        hn::Add(blame, judge_series<residual_step>(normal, past, rest_step, age, allowance, sums));
    past.set(recent::blame, blame);
    most_blamed = hn::IfThenElse(hn::Gt(blame, most_blame), hn::Iota(tag, static_cast<float>(j)),
                                 most_blamed);
    most_blame = hn::Max(most_blame, blame);
  }
#pragma GCC unroll 4
  for (std::size_t span = 0; span < spans.size(); ++span) {
    const std::size_t largest = spans.size() + span;
    totals.evidence[span] = hn::GetLane(hn::SumOfLanes(tag, sums.evidence[span]));
    totals.evidence[largest] = hn::GetLane(hn::MaxOfLanes(tag, sums.evidence[largest]));
  }
  const float weights = hn::GetLane(hn::SumOfLanes(tag, sums.weights));
  if (weights > 0) totals.score = hn::GetLane(hn::SumOfLanes(tag, sums.score)) / weights;
  const auto is_less = hn::Lt(most_blame, hn::MaxOfLanes(tag, most_blame));
  totals.sensor = static_cast<std::size_t>(
      hn::GetLane(hn::MinOfLanes(tag, hn::IfThenElse(is_less, all(1e9), most_blamed))));
  return totals;
}

/// Returns the weight that it gave the row.
template <class Mask>
HWY_INLINE Vector learn_channel(const Fields<float>& normal, std::size_t c, Vector value,
                                Mask present, Mask lasting, float rows) {
  const Vector mean = normal[usual::mean + c];
  const Vector variance = normal[usual::variance + c];
  const Vector learned = normal[usual::weight + c];
  const Vector gap = hn::Sub(value, mean);
  const Vector size = hn::IfThenElseZero(hn::Gt(variance, all(0)),
                                         hn::Mul(hn::Abs(gap), normal[usual::inverse_sd + c]));
  const Vector shrink = hn::Div(all(1), hn::Max(size, all(learned_limit)));
  const Vector ratio = hn::Max(hn::IfThenZeroElse(lasting, hn::Mul(shrink, all(full_weight_limit))),
                               hn::Div(all(eager_rows), hn::Max(learned, all(1))));
  const Vector weight = hn::IfThenElseZero(present, hn::Min(hn::Mul(ratio, ratio), all(1)));
  const Vector total = hn::Min(hn::MulAdd(weight, all(rows), learned), all(most_rows));
  const Vector rate = hn::Div(hn::Mul(weight, all(rows)), hn::Max(total, all(finest_sd)));
  const Vector taken = hn::Mul(gap, hn::Mul(shrink, all(learned_limit)));
  const Vector spread =
      hn::Mul(hn::Sub(all(1), rate), hn::MulAdd(hn::Mul(rate, taken), taken, variance));
  normal.set(usual::mean + c, hn::MulAdd(rate, taken, mean));
  normal.set(usual::variance + c, spread);
  normal.set(usual::weight + c, total);
  const Vector finest =
      hn::MulAdd(normal[usual::variance + channel(reading, 0)], all(finest_share * finest_share),
                 hn::MulAdd(normal[usual::rounding], all(1 / spans[c % spans.size()]),
                            all(finest_sd * finest_sd)));
  const auto enough = hn::Ge(total, all(std::max(least_rows, spans[c % spans.size()] / 2)));
  normal.set(usual::inverse_sd + c,
             hn::IfThenElseZero(enough, hn::Div(all(1), hn::Sqrt(hn::Add(spread, finest)))));
  return weight;
}

HWY_INLINE void learn_persistence(const Fields<float>& normal, const Fields<float>& past,
                                  Vector weight) {
  const Vector rate = hn::Div(weight, hn::Max(normal[usual::weight], all(1)));
  const Vector lag = past[recent::lag];
  const Vector lead = past[recent::lead];
  const Vector square =
      hn::MulAdd(rate, hn::MulSub(lag, lag, normal[usual::lag_square]), normal[usual::lag_square]);
  const Vector product = hn::MulAdd(rate, hn::MulSub(lag, lead, normal[usual::lag_product]),
                                    normal[usual::lag_product]);
  normal.set(usual::lag_square, square);
  normal.set(usual::lag_product, product);
  normal.set(usual::persistence,
             clamp(hn::Div(product, hn::Add(square, all(finest_sd * finest_sd))), all(1)));
}

void learn(float* table, const Pass& pass, float rows, float* trust) {
  for (std::size_t j = 0; j < pass.readings.size(); j += hn::Lanes(tag)) {
    const Fields normal(table, usual::fields, j);
    const Fields past(pass.recent, recent::fields, j);
    const auto size_of = [&](std::size_t c) HWY_ATTR {
      return hn::Abs(hn::Mul(hn::Sub(past[recent::smoothed + c], normal[usual::mean + c]),
                             normal[usual::inverse_sd + c]));
    };
    // Even in a short record, one outlier must not determine the relations.
    const Vector share =
        hn::Div(all(related_limit),
                hn::Max(hn::IfThenElseZero(hn::Gt(normal[usual::variance], all(0)), size_of(0)),
                        all(related_limit)));
    Vector least = hn::Mul(share, share);
    for (std::size_t series = 0; series < series_count; ++series) {
      const Vector input =
          hn::Load(tag, series == residual || series == residual_step ? pass.residuals + j
                                                                      : &pass.readings[j]);
      const auto present = hn::Eq(input, input);
      const auto lasting = hn::Gt(size_of(channel(series, slowest)), all(lasting_limit));
      for (std::size_t span = 0; span < spans.size() && spans[span] < pass.age; ++span) {
        const std::size_t c = channel(series, span);
        const Vector weight =
            learn_channel(normal, c, past[recent::smoothed + c], present, lasting, rows);
        if (span > 0 || series >= reading_step) continue;
        least = hn::IfThenElse(present, hn::Min(least, weight), least);
        if (series == reading)
          learn_persistence(normal, past, hn::IfThenElseZero(present, hn::Mul(least, all(rows))));
      }
    }
    const Vector value = hn::Load(tag, &pass.readings[j]);
    // A residual that used to exist and is now missing depends on a missing reading.
    const Vector rest = hn::Load(tag, pass.residuals + j);
    const auto had = hn::Gt(normal[usual::weight + channel(residual, 0)], all(0));
    least = hn::IfThenZeroElse(hn::AndNot(hn::Eq(rest, rest), had), least);
    hn::Store(hn::IfThenElse(hn::Eq(value, value), least, all(1)), tag, trust + j);
  }
}

void add_moments(std::span<const float> x, double weight, BasicMatrix<double>& sums) {
  const Wide wide;
  const hn::Rebind<float, Wide> narrow;
  const std::size_t size = sums.rows() - 1;
  double* const first = sums.values().data();
  const std::size_t stride = sums.columns();
  for (std::size_t j = 0; j < size; j += hn::Lanes(wide)) {
    const auto part = hn::Mul(hn::PromoteTo(wide, hn::Load(narrow, &x[j])), hn::Set(wide, weight));
    for (std::size_t i = 0; i <= size; ++i) {
      double* sum = first + i * stride + j;
      hn::Store(hn::MulAdd(part, hn::Set(wide, i < size ? x[i] : 1), hn::Load(wide, sum)), wide,
                sum);
    }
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

Totals judge(const float* usual, const Pass& pass, float allowance) {
  return HWY_DYNAMIC_DISPATCH(judge)(usual, pass, allowance);
}

void learn(float* usual, const Pass& pass, float rows, float* trust) {
  HWY_DYNAMIC_DISPATCH(learn)(usual, pass, rows, trust);
}

void add_moments(std::span<const float> x, double weight, BasicMatrix<double>& sums) {
  HWY_DYNAMIC_DISPATCH(add_moments)(x, weight, sums);
}

}  // namespace pairstream::simd::channels
#endif
