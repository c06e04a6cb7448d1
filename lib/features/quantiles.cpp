#include "features/quantiles.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <functional>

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

Quantiles::Quantiles(std::vector<double>& readings) {
  boost::sort::pdqsort(readings.begin(), readings.end());
  values_.reserve(readings.size());
  cumulative_.reserve(readings.size());
  double total = 0;
  for (auto run = readings.begin(); run != readings.end();) {
    const auto end = std::find_if(run, readings.end(), [&](double x) { return x != *run; });
    total += std::sqrt(static_cast<double>(end - run));
    values_.push_back(*run);
    cumulative_.push_back(total);
    run = end;
  }
}

double Quantiles::at(double share) const {
  return values_[std::ranges::lower_bound(cumulative_, share * cumulative_.back()) -
                 cumulative_.begin()];
}

double Quantiles::spread() const {
  const double quartiles = (at(0.75) - at(0.25)) / gaussian_quartile_range;
  const double deciles = (at(0.9) - at(0.1)) / gaussian_decile_range;
  // The deciles suit skewed and two-state sensors; the quartiles limit what outliers do to them.
  if (quartiles > 0) return std::min(deciles, 4 * quartiles);
  return deciles > 0 ? deciles : (at(1) - at(0)) / gaussian_decile_range;
}

std::vector<Quantiles::Gap> Quantiles::close_gaps() {
  // Bins of equal weight. The outermost two are left alone: spikes live there.
  std::vector<Gap> bins;
  for (std::size_t b = 1; b + 1 < gap_bins; ++b) {
    const Gap bin{at(static_cast<double>(b) / gap_bins), at(static_cast<double>(b + 1) / gap_bins),
                  0};
    if (std::isnormal(bin.end - bin.start)) bins.push_back(bin);
  }
  if (bins.empty()) return bins;
  const auto width = [](const Gap& bin) { return bin.end - bin.start; };
  std::ranges::stable_sort(bins, std::greater(), width);
  const double usual = width(bins[bins.size() / 2]);
  std::erase_if(bins, [&](const Gap& bin) { return width(bin) <= narrowest_gap * usual; });
  bins.resize(std::min(bins.size(), most_gaps));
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
