#include "pairstream/convergence_monitor.hpp"

#include "core/checks.hpp"
#include "monitor/convergence_record.hpp"
#include "monitor/convergence_scale.hpp"
#include "pairstream/mean_embedding.hpp"

namespace pairstream {
namespace {

constexpr std::string_view convergence_kind = "convergence_monitor";

Convergence convergence_verdict(double distance, double slope) {
  if (distance < 0.05 || (distance < 0.2 && slope < -0.25)) return Convergence::converging;
  if (distance > 0.2 && slope > -0.25) return Convergence::not_converging;
  return Convergence::undecided;
}

}  // namespace

struct ConvergenceMonitor::Impl {
  std::size_t dimension;
  ConvergenceOptions options;
  FrozenScale scale;
  MeanEmbedding embedding;
  ConvergenceRecord record;
  Convergence state = Convergence::undecided;
  std::uint64_t rows = 0;
  std::vector<Event> events;

  Impl(std::size_t width, const ConvergenceOptions& given)
      : dimension(require_dimension(width)),
        options(given),
        scale(width),
        embedding(width, {.features = ConvergenceRecord::features, .seed = given.seed}) {}

  void start_record(std::size_t width) {
    Impl fresh(width, options);
    fresh.rows = rows;
    *this = std::move(fresh);
  }

  void check() {
    const bool was_ready = record.slope().has_value();
    record.add(embedding.mean());
    const std::optional<double> slope = record.slope();
    if (!slope) return;
    if (!was_ready) events.push_back({rows, ReadyEvent{Monitor::convergence}});
    const double distance = record.distances().back();
    const Convergence verdict = convergence_verdict(distance, *slope);
    if (verdict != state) events.push_back({rows, ConvergenceEvent{verdict, distance, *slope}});
    state = verdict;
  }

  void persist(state::Archive& archive) {
    archive.field("rows", rows);
    archive.field("state", state, Convergence::not_converging);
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
  if (self.scale.frozen()) {
    self.embedding.update(self.scale.standardise(row));
    if (self.embedding.rows() == self.record.next_length()) self.check();
  } else {
    self.scale.warm_up(row);
  }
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
  summary.effective_sample_size = record.effective_sample_size();
  const std::uint64_t start = impl_->rows - impl_->embedding.rows();
  for (const double distance : record.distances()) {
    const std::uint64_t length = ConvergenceRecord::length_of_distance(summary.curve.size());
    summary.curve.push_back({start + length, distance});
    summary.distance = distance;
  }
  return summary;
}

Bytes ConvergenceMonitor::save() const { return state::save(convergence_kind, *this); }

ConvergenceMonitor ConvergenceMonitor::load(ByteView bytes) {
  return state::load(convergence_kind, bytes, ConvergenceMonitor(1));
}

void ConvergenceMonitor::persist(state::Archive& archive) { archive.configured(impl_); }

void persist(state::Archive& archive, ConvergenceOptions& options) {
  archive.field("seed", options.seed);
}

}  // namespace pairstream
