#include "pairstream/json.hpp"

#include <array>
#include <nlohmann/json.hpp>
#include <variant>

#include "pipeline/fields.hpp"

namespace pairstream {
namespace {

using Object = nlohmann::ordered_json;

std::string json_text(const Object& object) {
  return object.dump(-1, ' ', false, Object::error_handler_t::replace);
}

template <class T>
Object or_null(const T& value) {
  return value;
}

template <class T>
Object or_null(const std::optional<T>& value) {
  return value ? Object(*value) : Object();
}

auto field_writer(Object& object) {
  return [&object](const char* field, const auto& value) { object[field] = or_null(value); };
}

/// The fields of each type of event.
struct EventFields {
  const Schema& schema;

  [[nodiscard]] Object names(const std::vector<std::size_t>& sensors) const {
    Object list = Object::array();
    for (const std::size_t j : sensors) {
      list.push_back(j < schema.columns.size() ? Object(schema.columns[j]) : Object());
    }
    return list;
  }

  Object operator()(const ReadyEvent& event) const { return {{"monitor", name(event.monitor)}}; }
  Object operator()(const DriftEvent& event) const {
    const bool of_target = event.kind == DriftKind::concept_drift && !schema.target.empty();
    return {{"kind", name(event.kind)},
            {"sensors", of_target ? Object::array({schema.target}) : names(event.sensors)},
            {"onset", event.onset},
            {"before", event.before},
            {"after", event.after}};
  }
  Object operator()(const RecoveredEvent& event) const {
    return {{"sensors", names(event.sensors)}};
  }
  Object operator()(const MissingEvent& event) const {
    return {{"sensors", names(event.sensors)}, {"onset", event.onset}};
  }
  Object operator()(const ConvergenceEvent& event) const {
    return {{"state", name(event.state)}, {"distance", event.distance}, {"slope", event.slope}};
  }
  Object operator()(const InfluenceEvent& event) const {
    return {{"onset", event.onset}, {"influence", event.influence}, {"threshold", event.threshold}};
  }
  Object operator()(const RestartEvent& event) const {
    return {{"from", event.from}, {"to", event.to}};
  }
  Object operator()(const StaleEvent& event) const { return {{"last_seen", event.last_seen}}; }
  Object operator()(const DroppedEvent& event) const { return {{"last_seen", event.last_seen}}; }
  Object operator()(const ColumnsEvent& event) const {
    Object renamed = Object::object();
    for (const auto& [from, to] : event.renamed) renamed[from] = to;
    return {{"added", event.added}, {"retired", event.retired}, {"renamed", renamed}};
  }
};

Object object_of(const RankerSummary& ranker) {
  return {{"learned", ranker.learned},
          {"support", ranker.support},
          {"rebuilds", ranker.rebuilds},
          {"gamma", ranker.gamma},
          {"regularization", ranker.regularization}};
}

Object object_of(const ModelSummary& model) {
  Object influential = Object::array();
  for (const InfluentialRow& row : model.influential) {
    Object& entry =
        influential.emplace_back(Object{{"row", row.row}, {"influence", row.influence}});
    if (!row.key.empty()) entry["key"] = row.key;
    if (!row.time.empty()) entry["time"] = row.time;
  }
  Object object = object_of(model.ranker);
  object.update({{"concordance", or_null(model.concordance)},
                 {"rolling_concordance", or_null(model.rolling_concordance)},
                 {"concept_ready", model.concept_ready},
                 {"influence_ready", model.influence_ready},
                 {"relearning", model.relearning},
                 {"replacements", model.replacements},
                 {"influential", influential}});
  return object;
}

Object object_of(const StreamSummary& summary) {
  Object object;
  pipeline::visit_counts(field_writer(object), summary.counts);
  object.update({{"pending", summary.pending},
                 {"expected_false_alarms", summary.expected_false_alarms},
                 {"keys", summary.keys},
                 {"ready", summary.ready},
                 {"stale", summary.stale},
                 {"converging", summary.converging},
                 {"not_converging", summary.not_converging},
                 {"model", summary.model ? object_of(*summary.model) : Object()}});
  return object;
}

Object object_of(const DriftSummary& drift, const Schema& schema) {
  Object sensors = Object::object();
  for (std::size_t j = 0; j < std::min(drift.sensors.size(), schema.columns.size()); ++j) {
    const SensorSummary& sensor = drift.sensors[j];
    sensors[schema.columns[j]] = {{"state", name(sensor.state)},
                                  {"baseline", or_null(sensor.baseline)},
                                  {"baseline_distance", or_null(sensor.baseline_distance)},
                                  {"detectable_shift", or_null(sensor.detectable_shift)}};
  }
  return {{"rows", drift.rows},
          {"ready", drift.ready},
          {"at_baseline", drift.at_baseline},
          {"drifts", drift.drifts},
          {"longest_window", drift.longest_window},
          {"baseline_distance", or_null(drift.baseline_distance)},
          {"sensors", sensors}};
}

Object object_of(const ConvergenceSummary& convergence) {
  Object curve = Object::array();
  for (const auto& [row, distance] : convergence.curve) {
    curve.push_back({{"row", row}, {"distance", distance}});
  }
  return {{"rows", convergence.rows},
          {"ready", convergence.ready},
          {"state", name(convergence.state)},
          {"distance", or_null(convergence.distance)},
          {"slope", or_null(convergence.slope)},
          {"effective_sample_size", or_null(convergence.effective_sample_size)},
          {"curve", curve}};
}

Object options_of(const Stream& stream) {
  const PipelineOptions& options = stream.options();
  Object object{{"learning", name(options.learning)}, {"loss", options.ranker.loss->name()}};
  pipeline::visit_ranker_options(field_writer(object), options.ranker);
  pipeline::visit_options(field_writer(object), options);
  if (const auto& fleet = stream.fleet_options()) {
    pipeline::visit_fleet_options(field_writer(object), *fleet);
  }
  return object;
}

template <class Enum, class... Words>
std::string_view word_for(Enum value, Words... words) {
  return std::array{words...}.at(static_cast<std::size_t>(value));
}

}  // namespace

std::string to_json(const StreamEvent& event, const Schema& schema) {
  Object object{{"type", type_name(event)}, {"row", event.row}};
  if (event.key) object["key"] = *event.key;
  if (!event.time.empty()) object["time"] = event.time;
  object.update(std::visit(EventFields{schema}, event.detail));
  return json_text(object);
}

std::string to_json(const Event& event, const Schema& schema) {
  return to_json(StreamEvent{event, {}, {}}, schema);
}

std::string to_json(const StreamSummary& summary) { return json_text(object_of(summary)); }
std::string to_json(const RankerSummary& summary) { return json_text(object_of(summary)); }
std::string to_json(const ConvergenceSummary& summary) { return json_text(object_of(summary)); }

std::string to_json(const DriftSummary& summary, const Schema& schema) {
  return json_text(object_of(summary, schema));
}

std::string to_json(const KeySummary& summary) {
  return json_text({{"key", summary.key},
                    {"score", or_null(summary.score)},
                    {"rank", or_null(summary.rank)},
                    {"rows", summary.rows},
                    {"last_row", summary.last_row},
                    {"last_time", summary.last_time},
                    {"status", name(summary.status)},
                    {"stale", summary.stale},
                    {"ready", summary.ready},
                    {"baseline_distance", or_null(summary.baseline_distance)},
                    {"convergence", name(summary.convergence)},
                    {"drifts", summary.drifts}});
}

std::string to_json(const Stream& stream) {
  const Schema& schema = stream.schema();
  Object object{{"kind", stream.fleet_options() ? "fleet" : "pipeline"},
                {"columns", schema.columns},
                {"target", schema.target},
                {"options", options_of(stream)},
                {"frozen", stream.frozen()}};
  object.update(object_of(stream.summary()));
  if (!stream.fleet_options()) {
    object["drift"] = object_of(stream.drift_summary(), schema);
    object["convergence"] = object_of(stream.convergence_summary());
  }
  return json_text(object);
}

std::string_view type_name(const Event& event) {
  static_assert(std::variant_size_v<decltype(event.detail)> == 10, "each type needs its word");
  return word_for(event.detail.index(), "ready", "drift", "recovered", "missing", "convergence",
                  "influence", "restart", "stale", "dropped", "columns");
}

std::string_view name(Monitor monitor) {
  return word_for(monitor, "drift", "concept", "convergence", "influence");
}

std::string_view name(DriftKind kind) {
  return word_for(kind, "level", "spread", "dynamics", "relation", "stuck", "wear", "concept");
}

std::string_view name(Convergence state) {
  return word_for(state, "undecided", "converging", "not_converging");
}

std::string_view name(SensorState state) {
  return word_for(state, "warming_up", "steady", "drifted", "stuck", "silent");
}

std::string_view name(Status status) {
  return word_for(status, "running", "stopped", "failed", "removed");
}

std::string_view name(Learning learning) {
  return word_for(learning, "outcomes", "failures", "none");
}

}  // namespace pairstream
