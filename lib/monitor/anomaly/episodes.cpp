#include "monitor/anomaly/episodes.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "simd/quad.hpp"

namespace pairstream::anomaly {
namespace {

constexpr std::size_t span_count = simd::channels::spans.size();

constexpr double limit_margin = 1.2;
/// The margin is multiplied by 1 + youth_rows / rows seen, so it is wider early on.
constexpr double youth_rows = 100;
constexpr double unjudged_rows = 256;
constexpr float record_growth = 1.3;
/// The margin and the minimum records were chosen for this setting. For other settings, the minimum
/// records scale with its logarithm, and for rarer anomalies so does the margin.
constexpr double usual_anomaly_rows = 1e5;

// The minimum records are about what Gaussian readings reach. They rise with the number of sensors,
// and fall for longer spans, which have fewer independent values.
constexpr double least_sum = 6;
constexpr double least_sum_per_doubling = 1.5;
constexpr double least_sum_by_span = 0.8;
constexpr double least_largest_step = 5;
constexpr double least_largest = 3.7;
constexpr double least_largest_per_doubling = 0.2;

constexpr float background_rows = 128;
/// One row's deviation from a background is clipped to this many limits.
constexpr float background_step = 4;
/// The largest of many standard scores is about this in a healthy stream, so only the background
/// above it is subtracted.
constexpr float ordinary_largest = 3;
constexpr float echo_rows = 32;
/// A row starts a new episode only if it is this many times higher than `echo_`.
constexpr float over_echo = 2;
constexpr float over_sudden_echo = 3;
constexpr float least_rest = 32;
/// An excursion lasts while it is above this share of a limit, but for no more than these rows.
constexpr float excursion_share = 0.7;
constexpr float longest_excursion = 64;
/// As a multiple of what Gaussian readings reach.
constexpr float large_excursion = 2;

}  // namespace

Limits::Limits(double anomaly_rows, std::size_t dimension)
    : anomaly_rows_(anomaly_rows),
      strictness_(std::log(anomaly_rows) / std::log(usual_anomaly_rows)) {
  const double doublings = std::log2(static_cast<double>(dimension));
  const double looseness = std::min(strictness_, 1.0);
  for (std::size_t span = 0; span < span_count; ++span) {
    least_[span] = looseness * (least_sum + least_sum_per_doubling * doublings) *
                   std::pow(least_sum_by_span, span);
    least_[span_count + span] =
        std::sqrt(looseness) *
        ((span == 0 ? least_largest_step : least_largest) + least_largest_per_doubling * doublings);
  }
}

void Limits::fade() {
  // Each of the limits has an equal share of the rate.
  const double fading =
      1 - rows_between_fadings * std::log(record_growth) / (anomaly_rows_ * records_.size());
  for (std::size_t k = 0; k < records_.size(); ++k) {
    records_[k] = std::max(static_cast<float>(records_[k] * fading), least_[k]);
  }
  margin_ = limit_margin * std::max(strictness_, 1.0) *
            (1 + youth_rows / (static_cast<double>(rows_) + rows_between_fadings / 2.0));
}

bool Limits::ready() const { return rows_ > unjudged_rows; }

void Limits::learn_peaks(const Evidence& peaks) {
  Evidence records = records_;
  const float growth = ready() ? record_growth : INFINITY;
  for (std::size_t k = 0; k < records.size(); ++k) {
    records[k] = std::max(records[k], std::min(peaks[k], growth * records[k]));
  }
  records_ = records;
}

void Limits::inherit(const Limits& other) {
  for (std::size_t k = 0; k < records_.size(); ++k)
    records_[k] = std::max(records_[k], other.records_[k]);
}

void Limits::persist(state::Archive& archive) {
  archive.field("records", std::span(records_));
  archive.field("margin", margin_);
  archive.field("rows", rows_);
}

Episode Episodes::update(const Evidence& evidence, Limits& limits) {
  limits.advance();
  const Evidence& records = limits.records();
  const float margin = limits.margin();
  Evidence excesses;
  simd::Quad over{};
  for (const std::size_t k : {std::size_t{0}, span_count}) {
    const simd::Quad now = simd::load_quad(&evidence[k]);
    const simd::Quad record = simd::load_quad(&records[k]);
    const simd::Quad background = simd::load_quad(&backgrounds_[k]);
    const simd::Quad unusual = background - (k == 0 ? 0 : ordinary_largest);
    const simd::Quad excess = now - (unusual > 0 ? unusual : 0);
    over += excess > excursion_share * record ? excess : 0;
    const simd::Quad step = now - background;
    const simd::Quad most = background_step * margin * record;
    // The tiny term keeps a fading background from turning subnormal, which is slow.
    const simd::Quad change = ((step < most ? step : most) + 1e-20F) * (1 / background_rows);
    simd::store_quad(background + change, &backgrounds_[k]);
    simd::store_quad(excess, &excesses[k]);
  }
  const bool is_quiet = simd::sum_of(over) == 0 && length_ == 0 && echo_ == 0 && rest_ == 0;
  return is_quiet ? Episode::none : follow(evidence, excesses, limits);
}

Episode Episodes::follow(const Evidence& evidence, const Evidence& excesses, Limits& limits) {
  Evidence heights;  // In limits.
  for (std::size_t k = 0; k < heights.size(); ++k) {
    heights[k] = excesses[k] / (limits.margin() * limits.records()[k]);
    peaks_[k] = std::max(peaks_[k], excesses[k]);
  }
  const std::size_t highest = std::ranges::max_element(heights) - heights.begin();
  const float height = std::max(heights[highest], 0.F);
  // The slow spans of a small lasting fault stand high, and must not hide a sudden large one.
  const float sudden = std::max(heights[0], heights[span_count]);
  const bool is_new = (height > 1 && height > over_echo * echo_) ||
                      sudden > over_sudden_echo * std::max(sudden_echo_, 1.F);
  const bool raises = is_new && rest_ == 0 && limits.ready();
  if (raises || echo_ > 0) echo_ = std::max(echo_ * (1 - 1 / echo_rows), height);
  if (over_echo * echo_ < 1) echo_ = 0;
  sudden_echo_ = echo_ > 0 ? std::max(sudden_echo_ * (1 - 1 / echo_rows), sudden) : 0;
  rest_ = raises ? least_rest : rest_ - (rest_ > 0);
  if (raises) {
    const bool large = excesses[highest] > large_excursion * limits.least()[highest];
    recurrence_.note_anomaly(highest, excesses[highest], large, limits.rows());
  }

  const bool goes_on = height > excursion_share && length_ < longest_excursion;
  const std::uint32_t rows = std::exchange(length_, goes_on ? length_ + 1 : 0);
  const bool has_ended = length_ == 0 && echo_ == 0;
  const bool is_habit = has_ended && recurrence_.ends_habit(peaks_);
  if (is_habit) {
    const auto since = static_cast<float>(limits.rows() - recurrence_.row());
    habit_share_ = static_cast<float>(rows) / std::max(since, 1.F + rows);
  }
  if (has_ended || rest_ == 1 || !limits.ready()) {
    // Do not learn from a fault that is still present: it is not part of the normal tail.
    if (!limits.ready() || evidence[1] <= limits.margin() * limits.records()[1])
      limits.learn_peaks(peaks_);
    peaks_ = {};
  }
  if (raises) return Episode::anomaly;
  return is_habit ? Episode::habit : Episode::none;
}

void Episodes::persist(state::Archive& archive) {
  archive.field("backgrounds", std::span(backgrounds_));
  archive.field("peaks", std::span(peaks_));
  archive.field("echo", echo_);
  archive.field("sudden_echo", sudden_echo_);
  archive.field("recurrence", recurrence_);
  archive.field("length", length_);
  archive.field("rest", rest_);
}

}  // namespace pairstream::anomaly
