#include "monitor/drift/incident.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace pairstream::drift {
namespace {

/// What begins within this many rows of an alarm is its aftermath. A change that is spreading
/// through a plant gets longer, for each sensor or pair that it has reached.
constexpr std::uint64_t shortest_aftermath = 64;
constexpr std::uint64_t aftermath_per_finding = 32;
constexpr std::uint64_t longest_aftermath = 1024;
/// A drift also names the sensors that are this near to an alarm of their own.
constexpr float naming_strength = 0.7F;

void sort_strongest_first(std::span<Located> changes) {
  std::ranges::sort(changes, [](const Located& a, const Located& b) {
    return std::tie(b.finding.strength, a.columns) < std::tie(a.finding.strength, b.columns);
  });
}

/// The sensors of the changes, the first change's first, and those that have nearly changed.
std::vector<std::size_t> sensors_to_name(std::vector<Located> changes, const Watchers& watchers) {
  const auto& sensors = watchers.sensors();
  for (std::size_t j = 0; j < sensors.size(); ++j) {
    const float strength = sensors[j].strength(watchers.context());
    if (strength > naming_strength) changes.push_back({{.strength = strength}, {j}});
  }
  sort_strongest_first(std::span(changes).subspan(1));
  std::vector<std::size_t> names;
  std::vector<std::uint8_t> named(sensors.size());
  for (const Located& change : changes) {
    for (const std::size_t j : change.columns) {
      if (std::exchange(named[j], 1) == 0) names.push_back(j);
    }
  }
  return names;
}

}  // namespace

bool Incident::belongs_to_last_drift(const Finding& finding, std::uint64_t row) const {
  if (!open()) return false;
  const std::uint64_t onset = onset_of(finding.age, row);
  const std::uint64_t doubt = finding.age / 2;
  const std::uint64_t aftermath =
      std::clamp(aftermath_per_finding * findings_, shortest_aftermath, longest_aftermath);
  return finding.continues || (onset + doubt + shortest_aftermath >= alarm_onset_ &&
                               onset <= alarm_row_ + aftermath + doubt);
}

std::optional<DriftEvent> Incident::add(std::vector<Located> changes, const Watchers& watchers,
                                        std::uint64_t row) {
  for (const Located& change : changes) {
    for (const std::size_t j : change.columns) departed_[j] = 1;
  }
  findings_ += changes.size();
  std::erase_if(changes,
                [&](const Located& each) { return belongs_to_last_drift(each.finding, row); });
  if (changes.empty()) return std::nullopt;
  sort_strongest_first(changes);
  const Finding first = changes.front().finding;
  DriftEvent drift{first.kind, sensors_to_name(std::move(changes), watchers),
                   onset_of(first.age, row), first.before, first.after};
  alarm_row_ = row;
  alarm_onset_ = drift.onset;
  findings_ = drift.sensors.size();
  return drift;
}

std::optional<RecoveredEvent> Incident::close() {
  RecoveredEvent recovered;
  for (std::size_t j = 0; j < departed_.size(); ++j) {
    if (departed_[j] != 0) recovered.sensors.push_back(j);
  }
  *this = Incident(departed_.size());
  return recovered.sensors.empty() ? std::nullopt : std::optional(std::move(recovered));
}

void Incident::change_columns(ColumnMap columns) {
  std::vector<std::uint8_t> departed;
  for (const auto& source : columns) departed.push_back(source ? departed_[*source] : 0);
  departed_ = std::move(departed);
}

void Incident::persist(state::Archive& archive) {
  archive.field("departed", std::span(departed_));
  archive.field("alarm_row", alarm_row_);
  archive.field("alarm_onset", alarm_onset_);
  archive.field("findings", findings_);
}

}  // namespace pairstream::drift
