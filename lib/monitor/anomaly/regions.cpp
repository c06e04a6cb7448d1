#include "monitor/anomaly/regions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pairstream::anomaly {
namespace {

constexpr std::size_t most_regions = 256;
/// For each condition.
constexpr double first_squared_radius = 0.16;
constexpr double coarsening = 1.5;
/// A row is novel beyond this squared distance, in radii, from every known region.
constexpr double novel_distance = 4;
constexpr double least_region_rows = 8;
constexpr double full_region_rows = 128;
/// A region that is still badly predicted after this many rows is simply noisier than the others.
constexpr double most_region_rows = 1024;
constexpr double tolerated_error = 3;
constexpr double error_rows = 4;
/// In standard deviations: deviations are clipped to this when the scales are learned.
constexpr double scale_step = 5;
/// In standard deviations.
constexpr double range_margin = 0.05;
constexpr double largest_condition = 1e150;

}  // namespace

Regions::Regions(std::size_t conditions)
    : means_(conditions),
      variances_(conditions),
      precisions_(conditions),
      range_(2 * conditions, std::numeric_limits<double>::lowest()),
      accepted_(range_),
      squared_radius_(first_squared_radius * static_cast<double>(conditions)) {}

void Regions::learn_scales(Row conditions) {
  const double rate = 1 / ++rows_;
  for (std::size_t k = 0; k < conditions.size(); ++k) {
    const double most = variances_[k] > 0 && rows_ > 2 * least_region_rows
                            ? scale_step * std::sqrt(variances_[k])
                            : largest_condition;
    const double gap = std::clamp(conditions[k] - means_[k], -most, most);
    range_[2 * k] = std::max(range_[2 * k], means_[k] + gap);
    range_[2 * k + 1] = std::max(range_[2 * k + 1], -means_[k] - gap);
    means_[k] += rate * gap;
    variances_[k] = (1 - rate) * (variances_[k] + rate * gap * gap);
    precisions_[k] = std::isnormal(variances_[k]) ? 1 / variances_[k] : 0;
  }
}

Row Regions::centre(std::size_t region) const {
  return Row(centres_).subspan(region * means_.size(), means_.size());
}

double Regions::squared_distance(Row conditions, std::size_t region) const {
  const Row there = centre(region);
  double sum = 0;
  for (std::size_t k = 0; k < there.size(); ++k) {
    sum += (conditions[k] - there[k]) * (conditions[k] - there[k]) * precisions_[k];
  }
  return sum;
}

Regions::Place Regions::locate(Row conditions) {
  learn_scales(conditions);
  constexpr double far = std::numeric_limits<double>::infinity();
  std::pair<double, std::size_t> nearest{far, 0};
  std::pair<double, std::size_t> nearest_known{far, 0};
  for (std::size_t region = 0; region < counts_.size(); ++region) {
    const double distance = squared_distance(conditions, region);
    if (distance < nearest.first) nearest = {distance, region};
    if (distance < nearest_known.first && known(region)) nearest_known = {distance, region};
  }
  Place place{nearest.second};
  if (nearest_known.first > novel_distance * squared_radius_ && nearest_known.first < far) {
    const Row there = centre(nearest_known.second);
    for (std::size_t k = 0; k < there.size(); ++k) {
      const double part = (conditions[k] - there[k]) * (conditions[k] - there[k]) * precisions_[k];
      if (2 * part * static_cast<double>(there.size()) >= nearest_known.first)
        place.novel.push_back(k);
    }
  }
  if (nearest.first <= squared_radius_) return place;
  while (counts_.size() >= most_regions) coarsen();
  place.region = counts_.size();
  centres_.insert(centres_.end(), conditions.begin(), conditions.end());
  counts_.push_back(0);
  errors_.push_back(tolerated_error);
  return place;
}

/// Widens the radius, and drops each region that now lies within an earlier one.
void Regions::coarsen() {
  squared_radius_ *= coarsening;
  std::size_t kept = 0;
  for (std::size_t region = 0; region < counts_.size(); ++region) {
    std::size_t earlier = 0;
    while (earlier < kept && squared_distance(centre(region), earlier) > squared_radius_) ++earlier;
    if (earlier < kept) continue;
    if (kept != region) std::ranges::copy(centre(region), &centres_[kept * means_.size()]);
    counts_[kept] = counts_[region];
    errors_[kept++] = errors_[region];
  }
  centres_.resize(kept * means_.size());
  counts_.resize(kept);
  errors_.resize(kept);
}

void Regions::count(std::size_t region, double error) {
  const double rows = ++counts_[region];
  if (known(region)) return;
  double& mean = errors_[region];
  mean += (std::min(error, 4 * tolerated_error) - mean) / error_rows;
  if (rows >= most_region_rows || (rows >= least_region_rows && mean < tolerated_error)) mean = 0;
}

bool Regions::in_range(Row conditions) const {
  for (std::size_t k = 0; k < conditions.size(); ++k) {
    const double beyond =
        std::max(conditions[k] - accepted_[2 * k], -conditions[k] - accepted_[2 * k + 1]);
    if (beyond > range_margin * std::sqrt(variances_[k])) return false;
  }
  return true;
}

bool Regions::known(std::size_t region) const { return errors_[region] == 0; }

bool Regions::full(std::size_t region) const {
  return known(region) && counts_[region] >= full_region_rows;
}

void Regions::persist(state::Archive& archive) {
  archive.field("means", std::span(means_));
  archive.field("variances", std::span(variances_));
  archive.field("range", std::span(range_));
  archive.field("accepted", std::span(accepted_));
  archive.field("rows", rows_);
  archive.field("squared_radius", squared_radius_);
  archive.field("centres", centres_);
  archive.field("counts", counts_);
  archive.field("errors", errors_);
  archive.require(squared_radius_ > 0 && counts_.size() <= most_regions &&
                      errors_.size() == counts_.size() &&
                      centres_.size() == counts_.size() * means_.size(),
                  "each region must have a centre, a radius and its counts");
}

}  // namespace pairstream::anomaly
