#include "stream/field_watch.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "input/text.hpp"

namespace pairstream::cli {

std::string field_event(const FieldChange& change, std::uint64_t row, std::string_view key,
                        std::string_view time) {
  nlohmann::ordered_json event{{"type", "field"}, {"row", row}};
  if (!key.empty()) event["key"] = valid_utf8(key);
  if (!time.empty()) event["time"] = valid_utf8(time);
  event["name"] = change.name;
  event["change"] = change.appeared ? "appeared" : "vanished";
  return event.dump();
}

FieldWatch::FieldWatch(const Reader& reader, const ColumnHistory& history)
    : reader_(&reader), fields_(reader.names().size()), first_row_(history.features.empty()) {
  for (const auto* names : {&history.features, &history.left_out}) {
    for (const std::string& name : *names) {
      const auto column = reader.position_of(name);
      if (column && !reader.is_claimed(*column)) fields_[*column].known = true;
    }
  }
}

std::vector<FieldChange> FieldWatch::update() {
  // A field that only some rows carry has vanished once it is away far longer than ever before.
  constexpr std::uint64_t gaps_of_patience = 10;
  std::vector<FieldChange> changes;
  fields_.resize(reader_->names().size());
  for (Column column = 0; column < fields_.size(); ++column) {
    Field& field = fields_[column];
    if (reader_->text(column).data() == nullptr) {
      if (++field.gap == field.patience && field.known)
        changes.push_back({reader_->names()[column], false});
      continue;
    }
    const bool is_new = !field.known && !first_row_ && !reader_->is_claimed(column);
    const bool is_back = field.known && field.gap >= field.patience;
    if (is_new || is_back) changes.push_back({reader_->names()[column], true});
    // A label or a status may be rare, so the wait for its first value counts as a gap too.
    if (!is_new) field.patience = std::max(field.patience, gaps_of_patience * field.gap);
    field.known = true;
    field.gap = 0;
  }
  first_row_ = false;
  return changes;
}

}  // namespace pairstream::cli
