#include "features/quantiles.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <functional>
#include <utility>

namespace pairstream {
namespace {

constexpr double gaussian_quartile_range = 1.349;
constexpr double gaussian_decile_range = 2.563;

constexpr std::size_t gap_bins = 32;
/// In median bins. A Gaussian's outer bins are three wide, and chance can double that.
constexpr double narrowest_gap = 8;
constexpr double closed_gap = 4;
/// Each costs every row a few instructions.
constexpr std::size_t most_gaps = 5;

}  // namespace

Quantiles::Quantiles(std::vector<double>& readings)
    : values_(readings.size()), cumulative_(readings.size()) {
  if (!std::ranges::is_sorted(readings)) boost::sort::pdqsort(readings.begin(), readings.end());
  std::size_t distinct = 0;
  double total = 0;
  for (std::size_t i = 0, repeats = 1; i < readings.size(); ++i) {
    if (i + 1 < readings.size() && readings[i + 1] == readings[i]) {
      ++repeats;
      continue;
    }
    total += repeats == 1 ? 1 : std::sqrt(static_cast<double>(std::exchange(repeats, 1)));
    values_[distinct] = readings[i];
    cumulative_[distinct++] = total;
  }
  values_.resize(distinct);
  cumulative_.resize(distinct);
}

double Quantiles::at(double share) const {
  const double weight = share * cumulative_.back();
  // Without repeats every value weighs 1, so there is no need to search.
  if (cumulative_.back() == static_cast<double>(values_.size())) {
    return values_[static_cast<std::size_t>(std::max(std::ceil(weight), 1.0)) - 1];
  }
  return values_[std::ranges::lower_bound(cumulative_, weight) - cumulative_.begin()];
}

double Quantiles::spread() const {
  const double quartiles = (at(0.75) - at(0.25)) / gaussian_quartile_range;
  const double deciles = (at(0.9) - at(0.1)) / gaussian_decile_range;
  // The deciles suit skewed and two-state sensors; the quartiles limit what outliers do to them.
  if (quartiles > 0) return std::min(deciles, 4 * quartiles);
  return deciles > 0 ? deciles : (at(1) - at(0)) / gaussian_decile_range;
}

std::vector<Quantiles::Gap> Quantiles::close_gaps() {
  // Bins of equal weight. The outermost two, which hold any spikes, are left alone.
  std::vector<Gap> bins;
  bins.reserve(gap_bins);
  for (std::size_t b = 1; b + 1 < gap_bins; ++b) {
    const Gap bin{at(static_cast<double>(b) / gap_bins), at(static_cast<double>(b + 1) / gap_bins),
                  0};
    if (std::isnormal(bin.end - bin.start)) bins.push_back(bin);
  }
  if (bins.empty()) return bins;
  const auto width = [](const Gap& bin) { return bin.end - bin.start; };
  const auto [narrowest, widest] = std::ranges::minmax(bins, {}, width);
  if (width(widest) <= narrowest_gap * width(narrowest)) return {};
  std::ranges::stable_sort(bins, std::greater(), width);
  const double usual = width(bins[bins.size() / 2]);
  std::erase_if(bins, [&](const Gap& bin) { return width(bin) <= narrowest_gap * usual; });
  bins.resize(std::min(bins.size(), most_gaps));
  if (bins.empty()) return bins;
  for (Gap& gap : bins) gap.removed_share = 1 - closed_gap * usual / width(gap);

  const double median = at(0.5);
  for (double& value : values_) {
    const double reading = value;
    for (const auto& [start, end, removed_share] : bins) {
      value -= removed_share * (std::clamp(reading, start, end) - std::clamp(median, start, end));
    }
  }
  return bins;
}

}  // namespace pairstream
