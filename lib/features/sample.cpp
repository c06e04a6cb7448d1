#include "features/sample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/remap.hpp"

namespace pairstream {
namespace {

/// A row that has faded below this share of a new one is thinned out.
constexpr double faintest_weight = 1e-3;
/// Far below what a float weight can hold.
constexpr double largest_unit = 1e12;
constexpr double kept_share = 0.75;
/// Each pass brings a threshold closer from above, and a thinning needs no exact one.
constexpr int threshold_passes = 3;

}  // namespace

Sample::Sample(std::size_t width, std::size_t capacity)
    : width_(width),
      values_(capacity * width),
      outcomes_(capacity),
      censored_(capacity),
      weights_(capacity),
      group_(capacity) {}

std::size_t Sample::group_of(Outcome outcome, std::size_t position) const {
  // Censored rows are like the common ones: they cannot be paired with each other.
  const bool common = outcome.censored || outcome.value == common_outcome_;
  return (common ? 0 : 1) + (position >= first_recent_ ? 0 : 2);
}

void Sample::offer(Row row, Outcome outcome, Random& random, double rows) {
  const double own = rows * unit_;
  total_ += own;
  const double weight = std::max(own, thresholds_[group_of(outcome, size_)]);
  if (random.uniform() * weight >= own) return;
  std::ranges::copy(row, &values_[size_ * width_]);
  outcomes_[size_] = outcome.value;
  censored_[size_] = outcome.censored;
  weights_[size_] = static_cast<float>(weight);
  ++size_;
  while (size_ == capacity()) thin(random);
}

void Sample::fade(double factor) {
  unit_ /= factor;
  if (unit_ > largest_unit) restate_in_rows();
}

void Sample::favour_recent() {
  first_recent_ = size_;
  thresholds_ = {};
}

void Sample::restate_in_rows() {
  for (float& weight : std::span(weights_).first(size_))
    weight = static_cast<float>(weight / unit_);
  for (double& threshold : thresholds_) threshold /= unit_;
  total_ /= unit_;
  unit_ = 1;
}

void Sample::regroup() {
  // Boyer and Moore's vote finds the outcome that has over half of the weight, if one has.
  double lead = 0;
  double recent = 0;
  for (std::size_t i = 0; i < size_; ++i) {
    lead += outcomes_[i] == common_outcome_ ? weights_[i] : -weights_[i];
    if (lead < 0) {
      common_outcome_ = outcomes_[i];
      lead = -lead;
    }
    if (i >= first_recent_) recent += weights_[i];
  }
  if (recent > total_ / 2) first_recent_ = 0;
  for (std::size_t i = 0; i < size_; ++i) group_[i] = group_of(outcome(i), i);
}

void Sample::choose_thresholds() {
  std::array<double, groups> sizes{};
  for (std::size_t g = 0; g < groups; ++g)
    sizes[g] = static_cast<double>(std::ranges::count(group_, g));
  // Small groups stay whole, and the large ones share what is left equally.
  std::array<double, groups> ascending = sizes;
  std::ranges::sort(ascending);
  double room = kept_share * static_cast<double>(capacity());
  double share = 0;
  for (std::size_t g = 0; g < groups; ++g) {
    share = room / static_cast<double>(groups - g);
    room -= std::min(ascending[g], share);
  }
  for (std::size_t g = 0; g < groups; ++g) {
    thresholds_[g] = std::max(sizes[g] > share ? threshold_for(g, share) : 0, faintest_weight);
  }
}

// Solves sum min(1, weight / threshold) = rows, starting as if every row were a light one.
double Sample::threshold_for(std::size_t group, double rows) const {
  double threshold = HUGE_VAL;
  for (int pass = 0; pass < threshold_passes; ++pass) {
    double light_weight = 0;
    std::size_t heavy_rows = 0;
    for (std::size_t i = 0; i < size_; ++i) {
      // Products instead of branches, which would be mispredicted half of the time.
      const double weight = weights_[i] * static_cast<float>(group_[i] == group);
      heavy_rows += static_cast<std::size_t>(weight > threshold);
      light_weight += weight * static_cast<double>(weight <= threshold);
    }
    threshold = light_weight / std::max(rows - static_cast<double>(heavy_rows), 1.0);
  }
  return threshold;
}

void Sample::thin(Random& random) {
  restate_in_rows();
  regroup();
  choose_thresholds();
  // Systematic sampling: each group's survivors are spread evenly over time.
  std::array<double, groups> credit{};
  std::ranges::generate(credit, [&] { return random.uniform(); });
  std::size_t kept = 0;
  std::size_t kept_old = 0;
  for (std::size_t i = 0; i < size_; ++i) {
    const std::size_t g = group_[i];
    const double weight = std::max<double>(weights_[i], thresholds_[g]);
    credit[g] += weights_[i] / weight;
    if (credit[g] < 1) continue;
    credit[g] -= 1;
    if (kept != i) std::ranges::copy(row(i), &values_[kept * width_]);
    outcomes_[kept] = outcomes_[i];
    censored_[kept] = censored_[i];
    weights_[kept] = static_cast<float>(weight);
    ++kept;
    if (i < first_recent_) ++kept_old;
  }
  size_ = kept;
  first_recent_ = kept_old;
}

void Sample::change_columns(ColumnMap columns) {
  values_ = remapped(rows(), columns);
  values_.resize(capacity() * columns.size());
  width_ = columns.size();
}

void Sample::persist(state::Archive& archive) {
  archive.field("size", size_);
  archive.require(size_ < capacity(), "a sample must be within its capacity");
  archive.field("values", std::span(values_).first(size_ * width_));
  archive.field("outcomes", std::span(outcomes_).first(size_));
  archive.field("censored", std::span(censored_).first(size_));
  archive.field("weights", std::span(weights_).first(size_));
  archive.field("unit", unit_);
  archive.field("total", total_);
  archive.field("common_outcome", common_outcome_);
  archive.field("first_recent", first_recent_);
  archive.field("thresholds", std::span(thresholds_));
  const auto is_weight = [](double weight) { return weight >= 0 && weight < 1e30; };
  const auto is_finite = [](double outcome) { return std::isfinite(outcome); };
  archive.require(unit_ >= 1 && is_weight(unit_) && is_weight(total_) &&
                      std::ranges::all_of(weights_, is_weight) &&
                      std::ranges::all_of(thresholds_, is_weight) &&
                      std::ranges::all_of(outcomes_, is_finite),
                  "weights and outcomes must be finite");
}

}  // namespace pairstream
