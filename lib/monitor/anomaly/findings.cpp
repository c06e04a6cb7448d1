#include "monitor/anomaly/findings.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace pairstream::anomaly {
namespace {

/// A sensor is named if it has this share of the largest blame.
constexpr float named_share = 0.5;
constexpr std::size_t most_named = 8;
constexpr float standing_share = 0.05;

}  // namespace

float fresh_blame(const Normal& normal, const Trace& trace, std::size_t sensor) {
  const auto smoothed = [&](std::size_t c) {
    return trace.recent.at(channels::recent::smoothed + c, sensor);
  };
  float sum = 0;
  for (std::size_t series = 0; series < channels::series_count; ++series) {
    for (std::size_t span = 0; span < channels::slowest; ++span) {
      const std::size_t c = channels::channel(series, span);
      const float score = (smoothed(c) - smoothed(channels::channel(series, channels::slowest))) *
                          normal.usual(channels::usual::inverse_sd + c, sensor);
      sum += std::min(score * score, channels::farthest * channels::farthest);
    }
  }
  return sum;
}

std::vector<std::size_t> most_to_blame(const Normal& normal, const Trace& trace, Blame which) {
  std::vector<float> blames;
  for (std::size_t j = 0; j < normal.dimension(); ++j) {
    const float whole = trace.recent.at(channels::recent::blame, j);
    blames.push_back(
        which == Blame::whole ? whole : standing_share * whole + fresh_blame(normal, trace, j));
  }
  const auto blame = [&](std::size_t j) { return blames[j]; };
  std::vector<std::size_t> sensors(normal.dimension());
  std::iota(sensors.begin(), sensors.end(), 0);
  const float least = named_share * blame(std::ranges::max(sensors, {}, blame));
  std::erase_if(sensors, [&](std::size_t j) { return std::isnan(blame(j)) || blame(j) < least; });
  std::ranges::stable_sort(sensors, std::greater(), blame);
  sensors.resize(std::clamp<std::size_t>(sensors.size(), 1, least > 0 ? most_named : 1));
  return sensors;
}

AnomalyEvent describe_anomaly(const Normal& normal, const Trace& trace, Row row,
                              std::uint64_t onset) {
  AnomalyEvent event{.sensors = most_to_blame(normal, trace, Blame::fresh), .onset = onset};
  const std::size_t first = event.sensors.front();
  for (std::size_t c = 0; c < channels::count; ++c) {
    event.severity = std::max<double>(event.severity, std::abs(normal.standard(trace, c, first)));
  }
  event.severity = std::min<double>(event.severity, channels::farthest);
  if (std::isnan(row[first])) return event;
  event.expected = normal.expected(trace, first);
  event.measured = row[first];
  // The channels are clipped at `farthest`, so a larger severity is computed from the reading.
  const float variance = normal.usual(channels::usual::variance, first);
  const double size =
      std::abs(row[first] - *event.expected) / normal.in_own_units(std::sqrt(variance), first);
  if (std::isfinite(size)) event.severity = std::max(event.severity, size);
  return event;
}

void describe_shift(DriftEvent& drift, const Normal& normal, const Trace& trace, Row row,
                    std::optional<double> shift) {
  const std::size_t first = drift.sensors.front();
  const double size = shift.value_or(trace.recent.at(
      channels::recent::smoothed + channels::channel(channels::residual, 2), first));
  drift.before = normal.expected(trace, first);
  drift.after = drift.before + normal.in_own_units(size, first);
  drift.severity =
      std::abs(size) *
      normal.usual(channels::usual::inverse_sd + channels::channel(channels::residual, 0), first);
  if (std::isnan(row[first])) return;
  drift.expected = drift.before;
  drift.measured = row[first];
}

}  // namespace pairstream::anomaly
