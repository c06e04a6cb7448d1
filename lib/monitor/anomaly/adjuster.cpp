#include "monitor/anomaly/adjuster.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/remap.hpp"

namespace pairstream::anomaly {
namespace {

/// A missing condition keeps its last value for at most this many rows.
constexpr std::uint64_t longest_held_condition = 32;
constexpr std::uint64_t rows_between_novelties = 64;

}  // namespace

Adjuster::Adjuster(std::size_t dimension, std::span<const std::size_t> given)
    : given_(given.begin(), given.end()),
      model_(dimension, given),
      present_(given.size(), missing),
      silent_rows_(given.size()),
      references_(dimension, missing),
      last_(references_),
      with_repeats_(references_),
      adjusted_(references_) {}

void Adjuster::take_conditions(Row held, std::uint64_t row, std::vector<Event>& events) {
  std::vector<std::size_t> stopped;
  for (std::size_t k = 0; k < given_.size(); ++k) {
    if (!std::isnan(held[given_[k]])) {
      present_[k] = held[given_[k]];
      silent_rows_[k] = 0;
    } else if (++silent_rows_[k] == longest_held_condition + 1) {
      present_[k] = missing;
      stopped.push_back(given_[k]);
    }
  }
  if (!stopped.empty()) {
    events.push_back({row, MissingEvent{std::move(stopped), row - longest_held_condition}});
  }
}

bool Adjuster::update(Row readings, Row held, std::uint64_t row, std::vector<Event>& events) {
  take_conditions(held, row, events);
  Conditions::Found found = model_.update(present_, readings);
  if (!found.novel.empty() && std::exchange(novel_for_, rows_between_novelties) == 0) {
    events.push_back({row, NewConditionsEvent{std::move(found.novel)}});
  }
  if (!found.known) return false;
  novel_for_ -= novel_for_ > 0;
  for (std::size_t j = 0; j < readings.size(); ++j) {
    if (std::isnan(references_[j])) references_[j] = predicted(j);
    const double adjusted = readings[j] - effect(j);
    adjusted_[j] = std::isinf(adjusted) ? missing : adjusted;
    if (std::exchange(last_[j], readings[j]) != readings[j] || std::isnan(with_repeats_[j])) {
      with_repeats_[j] = adjusted_[j];
    }
  }
  return true;
}

std::vector<double> Adjuster::adjust(Row readings) const {
  std::vector<double> conditions;
  conditions.reserve(given_.size());
  for (const std::size_t j : given_) conditions.push_back(readings[j]);
  std::vector<double> row = model_.predict(conditions);
  for (std::size_t j = 0; j < row.size(); ++j) row[j] = readings[j] - (row[j] - references_[j]);
  return row;
}

void Adjuster::change_columns(ColumnMap columns, std::span<const std::size_t> given) {
  Adjuster next(columns.size(), given);
  next.references_ = remapped({references_, references_.size()}, columns);
  *this = std::move(next);
}

void Adjuster::persist(state::Archive& archive) {
  archive.field("model", model_);
  archive.field("present", std::span(present_));
  archive.field("silent_rows", std::span(silent_rows_));
  archive.field("novel_for", novel_for_);
  archive.field("references", std::span(references_));
  archive.field("last", std::span(last_));
  archive.field("with_repeats", std::span(with_repeats_));
  const auto is_infinite = [](double value) { return std::isinf(value); };
  archive.require(std::ranges::none_of(present_, is_infinite) &&
                      std::ranges::none_of(with_repeats_, is_infinite),
                  "readings must be finite");
}

}  // namespace pairstream::anomaly
