#include <fmt/core.h>

#include <string>

#include "core/checks.hpp"
#include "pairstream/json.hpp"
#include "pairstream/stream.hpp"
#include "pipeline/fields.hpp"

namespace pairstream {
namespace {

/// Rows held at once. At 8 columns this many take over a gigabyte.
constexpr double most_held_rows = 1e7;

template <class T>
std::string option_text(const T& value) {
  return fmt::format("{}", value);
}

template <class T>
std::string option_text(const std::optional<T>& value) {
  return value ? option_text(*value) : "unset";
}

std::string kernel_text(const Kernel& kernel) {
  return fmt::format("{} {} a linear part",
                     kernel.shape == KernelShape::gaussian ? "gaussian" : "laplacian",
                     kernel.linear ? "with" : "without");
}

constexpr auto require_same_option = [](std::string_view name, const auto& saved,
                                        const auto& wanted) {
  if (saved == wanted) return;
  throw InvalidOptions(fmt::format(
      "{} is {} but the checkpoint was made with {}; leave it as it was, or start a new state",
      name, option_text(wanted), option_text(saved)));
};

}  // namespace

Schema Schema::numbered(std::size_t dimension) {
  Schema schema;
  for (std::size_t j = 1; j <= require_dimension(dimension); ++j) {
    schema.columns.push_back(fmt::format("x{}", j));
  }
  return schema;
}

void PipelineOptions::validate() const {
  ranker.validate();
  DriftOptions{.false_alarm_rows = false_alarm_rows}.validate();
  require_between("label_delay", static_cast<double>(label_delay), 0, most_held_rows);
  require_between("max_pending", static_cast<double>(max_pending), 1, most_held_rows);
  if (label_delay > 0 && learning != Learning::outcomes) {
    throw InvalidOptions(fmt::format(
        "label_delay is {} but the stream takes no outcomes; leave it at 0", label_delay));
  }
}

void FleetOptions::validate() const {
  require_positive("max_bytes", static_cast<double>(max_bytes));
  if (stale_rows) require_positive("stale_rows", static_cast<double>(*stale_rows));
  if (stale_time) require_positive("stale_time", *stale_time);
  if (drop_rows) require_positive("drop_rows", static_cast<double>(*drop_rows));
}

void require_same(const PipelineOptions& saved, const PipelineOptions& wanted) {
  require_same_option("learning", name(saved.learning), name(wanted.learning));
  pipeline::visit_options(require_same_option, saved, wanted);
  pipeline::visit_ranker_options(require_same_option, saved.ranker, wanted.ranker);
  require_same_option("loss", saved.ranker.loss->name(), wanted.ranker.loss->name());
  require_same_option("kernel", kernel_text(saved.ranker.kernel),
                      kernel_text(wanted.ranker.kernel));
  if (saved.ranker.scaling != wanted.ranker.scaling) {
    throw InvalidOptions(
        "scaling is not the checkpoint's; leave it as it was, or start a new state");
  }
}

void require_same(const FleetOptions& saved, const FleetOptions& wanted) {
  require_same_option("model_per_key", saved.model_per_key, wanted.model_per_key);
}

}  // namespace pairstream
