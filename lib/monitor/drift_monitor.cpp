#include "pairstream/drift_monitor.hpp"

#include <utility>

#include "core/checks.hpp"
#include "fields/drift.hpp"
#include "monitor/drift/monitor.hpp"
#include "state/kinds.hpp"

namespace pairstream {
namespace {

DriftOptions validated(const DriftOptions& options) {
  options.validate();
  return options;
}

}  // namespace

void DriftOptions::validate() const {
  require_between("false_alarm_rows", false_alarm_rows, 100, 1e15);
}

struct DriftMonitor::Impl : drift::Monitor {
  Impl(std::size_t width, const DriftOptions& given)
      : drift::Monitor(require_dimension(width), validated(given)) {}
};

DriftMonitor::DriftMonitor(std::size_t dimension, const DriftOptions& options)
    : impl_(std::in_place, dimension, options) {}

std::span<const Event> DriftMonitor::update(Row row) {
  check_row(row, dimension());
  return impl_->update(row);
}

std::vector<Event> DriftMonitor::finish() const { return drift::Monitor(*impl_).finish(); }

void DriftMonitor::learn(Rows rows) {
  check_rows(rows, dimension());
  impl_->learn(rows);
}

void DriftMonitor::reset_baseline() { impl_->reset_baseline(); }

void DriftMonitor::change_columns(ColumnMap columns) {
  check_column_map(columns, dimension());
  impl_->change_columns(columns);
}

void DriftMonitor::reset() { *impl_ = Impl(dimension(), options()); }

std::size_t DriftMonitor::dimension() const { return impl_->dimension; }
const DriftOptions& DriftMonitor::options() const { return impl_->options; }

DriftSummary DriftMonitor::summary() const { return impl_->summary(); }

Bytes DriftMonitor::save() const { return state::save(*this); }

DriftMonitor DriftMonitor::load(ByteView bytes) { return state::load(bytes, DriftMonitor(1)); }

void locate(const DriftMonitor& monitor, Footprint& footprint) {
  detail::Access::impl(monitor)->locate(footprint);
}

void persist(state::Archive& archive, DriftMonitor& monitor) { archive.configured(monitor); }

}  // namespace pairstream
