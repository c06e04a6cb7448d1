#include "fields/json.hpp"

#include <variant>

#include "fields/text.hpp"
#include "pairstream/json.hpp"

namespace pairstream {
namespace {

/// Lists a category once in "sensors", and its word columns in "categories".
void name_categories(JsonValue& event, const Schema& schema) {
  JsonValue sensors = JsonValue::array();
  JsonValue words = JsonValue::array();
  for (const JsonValue& name : event["sensors"]) {
    if (!name.is_string()) continue;
    const auto& column = name.get_ref<const std::string&>();
    const JsonValue source = source_of(column, schema.categories);
    if (source != name) words.push_back(name);
    // NOLINTNEXTLINE(modernize-use-ranges): a JSON array is no standard range.
    if (std::find(sensors.begin(), sensors.end(), source) == sensors.end())
      sensors.push_back(source);
  }
  event["sensors"] = std::move(sensors);
  if (!words.empty()) event["categories"] = std::move(words);
}

}  // namespace

std::string to_json(const StreamEvent& event, const Schema& schema) {
  JsonValue object{{"type", type_name(event)}, {"row", event.row}};
  if (event.key) object["key"] = *event.key;
  if (!event.time.empty()) object["time"] = event.time;
  object.update(std::visit(JsonWriter(schema.columns), event.detail));
  if (!schema.categories.empty() && object.contains("sensors")) name_categories(object, schema);
  const auto* drift = std::get_if<DriftEvent>(&event.detail);
  if (drift != nullptr && drift->kind == DriftKind::concept_drift && !schema.target.empty()) {
    object["sensors"] = JsonValue::array({schema.target});
  }
  return json_line(object);
}

std::string to_json(const Event& event, const Schema& schema) {
  return to_json(StreamEvent{event, {}, {}}, schema);
}

std::string to_json(const DriftSummary& summary, const Schema& schema) {
  return json_line(JsonWriter(schema.columns)(summary));
}

std::string to_json(const AnySummary& summary) {
  return json_line(std::visit(JsonWriter(), summary));
}

std::string_view type_name(const Event& event) { return event_types.at(event.detail.index()); }
std::string_view name(Monitor monitor) { return word_of(monitor); }
std::string_view name(DriftKind kind) { return word_of(kind); }
std::string_view name(Convergence state) { return word_of(state); }
std::string_view name(SensorState state) { return word_of(state); }
std::string_view name(Status status) { return word_of(status); }
std::string_view name(Learning learning) { return word_of(learning); }
std::string_view name(PairForm form) { return word_of(form); }
std::string_view name(RegressionLoss loss) { return word_of(loss); }

PairForm pair_form(std::string_view name) {
  PairForm form{};
  parse_named("form", name, form);
  return form;
}

RegressionLoss regression_loss(std::string_view name) {
  RegressionLoss loss{};
  parse_named("loss", name, loss);
  return loss;
}

}  // namespace pairstream
