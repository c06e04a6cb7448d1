#include "pairstream/convergence_monitor.hpp"

#include <algorithm>

#include "core/checks.hpp"
#include "fields/monitors.hpp"
#include "monitor/convergence_record.hpp"
#include "monitor/convergence_scale.hpp"
#include "monitor/footprint.hpp"
#include "monitor/row_buffer.hpp"
#include "monitor/standardised_rows.hpp"
#include "state/kinds.hpp"

namespace pairstream {
namespace {

/// The batch size affects only speed.
constexpr std::size_t convergence_batch_rows = 16;

/// The kernel is twice as wide as the usual one, since the warm-up understates a slow sensor's
/// range.
constexpr double convergence_gamma_times_width = 0.125;

/// Thresholds on the distance. Below `negligible`, the stream is converging whatever the slope. An
/// unchanging but slow stream may stay near `small` for a long time. Above `large`, it is not
/// called converging. Above `vast`, even a short record can be called not converging.
constexpr double negligible_distance = 0.03;
constexpr double small_distance = 0.15;
constexpr double large_distance = 0.35;
constexpr double vast_distance = 1;
/// On a mixing stream the slope is -1/2, give or take 0.15.
constexpr double steep_slope = -0.35;
constexpr double falling_slope = -0.15;
constexpr double rising_slope = 0.25;

/// Where the evidence is mixed the last verdict stands, so that noise does not flip it.
Convergence convergence_verdict(const ConvergenceRecord& record, double slope, Convergence last) {
  const double distance = record.distances().back();
  if (distance < negligible_distance) return Convergence::converging;
  // A random walk has quiet periods, so a stream that was not converging must stay below
  // `large_distance` for a whole doubling.
  const auto lately = record.distances().last(ConvergenceRecord::checks_per_doubling + 1);
  const bool lull = last == Convergence::not_converging && distance > small_distance &&
                    std::ranges::max(lately) > large_distance;
  if (distance < large_distance && slope < rising_slope && !lull) {
    const bool settles = slope < falling_slope || last == Convergence::converging ||
                         (distance < small_distance && record.mature());
    return settles ? Convergence::converging : Convergence::undecided;
  }
  const bool escapes = record.mature() ? slope > steep_slope || distance > vast_distance
                                       : slope > steep_slope && distance > vast_distance;
  return escapes || last == Convergence::not_converging ? Convergence::not_converging
                                                        : Convergence::undecided;
}

}  // namespace

struct ConvergenceMonitor::Impl {
  ConvergenceOptions options;
  std::size_t dimension;
  std::uint64_t rows = 0;
  std::uint64_t rows_until_check = FrozenScale::warm_up_rows + ConvergenceRecord::first_length;
  RowBuffer waiting;
  std::vector<Event> events;
  Convergence state = Convergence::undecided;
  FrozenScale scale;
  MeanEmbedding embedding;
  ConvergenceRecord record;

  Impl(std::size_t width, const ConvergenceOptions& given)
      : options(given),
        dimension(require_dimension(width)),
        waiting(width, convergence_batch_rows),
        scale(width),
        embedding(width, {.features = ConvergenceRecord::features,
                          .gamma = convergence_gamma_times_width / width,
                          .seed = given.seed}) {}

  void start_record(std::size_t width) {
    Impl fresh(width, options);
    fresh.rows = rows;
    *this = std::move(fresh);
  }

  void embed_waiting() {
    std::span<double> values = waiting.take_values();
    for (; !values.empty() && !scale.frozen(); values = values.subspan(dimension))
      scale.warm_up(values.first(dimension));
    for (std::size_t at = 0; at < values.size(); at += dimension)
      scale.standardise(values.subspan(at, dimension));
    add_standardised(embedding, {values, dimension});
  }

  /// The length of the record, in which the warm-up does not count.
  [[nodiscard]] std::uint64_t recorded() const { return record.next_length() - rows_until_check; }

  void check() {
    embed_waiting();
    const bool was_ready = record.slope().has_value();
    record.add(embedding.mean());
    rows_until_check = record.next_length() - embedding.rows();
    const std::optional<double> slope = record.slope();
    if (!slope) return;
    if (!was_ready) events.push_back({rows, ReadyEvent{Monitor::convergence}});
    const double distance = record.distances().back();
    const Convergence verdict = convergence_verdict(record, *slope, state);
    if (verdict != state) events.push_back({rows, ConvergenceEvent{verdict, distance, *slope}});
    state = verdict;
  }

  void persist(state::Archive& archive) {
    archive.field("rows", rows);
    archive.field("state", state);
    archive.field("rows_until_check", rows_until_check);
    archive.field("waiting", waiting);
    archive.field("scale", scale);
    archive.field("embedding", embedding);
    archive.field("record", record);

    archive.require(embedding.dimension() == dimension &&
                        embedding.options().features == ConvergenceRecord::features,
                    "the embedding must have the monitor's shape");
  }
};

ConvergenceMonitor::ConvergenceMonitor(std::size_t dimension, const ConvergenceOptions& options)
    : impl_(std::in_place, dimension, options) {}

std::span<const Event> ConvergenceMonitor::update(Row row) {
  Impl& self = *impl_;
  check_row(row, self.dimension);
  self.events.clear();
  ++self.rows;
  if (self.waiting.add(row)) self.embed_waiting();
  if (--self.rows_until_check == 0) self.check();
  return self.events;
}

void ConvergenceMonitor::reset_baseline() { impl_->start_record(dimension()); }

void ConvergenceMonitor::change_columns(ColumnMap columns) {
  check_column_map(columns, dimension());
  bool same = columns.size() == dimension();
  for (std::size_t j = 0; j < columns.size(); ++j) same = same && columns[j] == j;
  if (!same) impl_->start_record(columns.size());
}

void ConvergenceMonitor::reset() { *this = ConvergenceMonitor(dimension(), options()); }

std::size_t ConvergenceMonitor::dimension() const { return impl_->dimension; }
const ConvergenceOptions& ConvergenceMonitor::options() const { return impl_->options; }
Convergence ConvergenceMonitor::state() const { return impl_->state; }

ConvergenceSummary ConvergenceMonitor::summary() const {
  const ConvergenceRecord& record = impl_->record;
  ConvergenceSummary summary;
  summary.rows = impl_->rows;
  summary.state = impl_->state;
  summary.slope = record.slope();
  summary.ready = summary.slope.has_value();
  if (const auto efficiency = record.efficiency()) {
    summary.effective_sample_size = *efficiency * static_cast<double>(impl_->recorded());
  }
  const std::uint64_t start = impl_->rows - impl_->recorded();
  for (const double distance : record.distances()) {
    const std::uint64_t length = ConvergenceRecord::length_of_distance(summary.curve.size());
    summary.curve.push_back({start + length, distance});
    summary.distance = distance;
  }
  return summary;
}

Bytes ConvergenceMonitor::save() const { return state::save(*this); }

ConvergenceMonitor ConvergenceMonitor::load(ByteView bytes) {
  return state::load(bytes, ConvergenceMonitor(1));
}

void locate(const ConvergenceMonitor& monitor, Footprint& footprint) {
  constexpr std::size_t head_bytes = 96;  // Up to the events.
  const auto& self = *detail::Access::impl(monitor);
  footprint.add(&self, head_bytes);
  footprint.add(self.waiting.next_use());
}

void persist(state::Archive& archive, ConvergenceMonitor& monitor) { archive.configured(monitor); }

}  // namespace pairstream
