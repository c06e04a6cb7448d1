#include "report/machines.hpp"

#include <cmath>
#include <utility>

namespace pairstream::cli {
namespace {

constexpr std::size_t machine_spans = 96;
constexpr std::size_t most_machine_bytes = std::size_t{64} << 20U;
constexpr double concern_rows = 8;
/// A machine replaces another only if its `concern` is higher by this much.
constexpr double concern_margin = 0.3;
/// The anomaly score at which `concern` is a half.
constexpr double unusual_score = 2;

double concern_of(const Step& step) {
  return std::isnan(step.rank) ? step.anomaly / (step.anomaly + unusual_score) : step.rank;
}

}  // namespace

Machines::Machine* Machines::admit(std::string key, double concern, std::size_t sensors) {
  std::size_t place = machines_.size();
  Machine fresh{key, Charts(machine_spans), concern};
  if (place * Charts::bytes(machine_spans, sensors) < most_machine_bytes) {
    machines_.push_back(std::move(fresh));
  } else {
    place = next_to_yield_++ % machines_.size();
    Machine& old = machines_[place];
    if (!old.ended && concern < old.concern + concern_margin) return nullptr;
    places_.erase(old.key);
    old = std::move(fresh);
  }
  places_.emplace(std::move(key), place);
  return &machines_[place];
}

void Machines::add(const Observation& row, const Step& step,
                   std::span<const Charts::Point> points) {
  const double concern = concern_of(step);
  const bool is_live = !std::isnan(concern);
  std::string key(row.key);
  Machine* machine = nullptr;
  if (const auto known = places_.find(key); known != places_.end()) {
    machine = &machines_[known->second];
  } else if (is_live) {
    machine = admit(std::move(key), concern, points.size());
  }
  if (machine == nullptr) return;
  if (is_live) {
    if (std::exchange(machine->ended, false)) machine->charts = Charts(machine_spans);
    machine->charts.add(step, row.time, points);
    machine->concern += (concern - machine->concern) / concern_rows;
    if (step.anomaly > unusual_score) machine->blamed = step.sensor;
  }
  machine->ended |= row.status == Status::failed || row.status == Status::removed;
}

const Machines::Machine* Machines::find(const std::string& key) const {
  const auto known = places_.find(key);
  return known == places_.end() ? nullptr : &machines_[known->second];
}

}  // namespace pairstream::cli
