#include "input/features.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "errors.hpp"
#include "input/pooled_tags.hpp"
#include "input/text.hpp"

namespace pairstream::cli {
namespace {

/// JSON rows may lack fields, but input that has none of a model's is not meant for it.
void require_overlap(const Reader& reader, std::span<const std::string> names) {
  const auto present = [&](const std::string& name) {
    return reader.position_of(name).has_value();
  };
  if (names.empty() || std::ranges::any_of(names, present)) return;
  throw InvalidState(fmt::format("the checkpoint is for other columns: it has {}, the input has {}",
                                 quote_all(names), quote_all(reader.names())));
}

}  // namespace

Features::Features(Reader& reader, const FeatureOptions& options, const ColumnHistory& history)
    : reader_(&reader), open_(options.features.empty()) {
  for (const Column column : reader.find_all("--ignore", options.ignore)) {
    excluded_.insert(column);
    reader.ignore(column);
  }
  std::vector<Column> named = reader.find_all("--features", options.features);
  std::erase_if(named, [&](Column column) {
    return excluded_.contains(column) || std::ranges::count(options.categories, column) > 0;
  });
  recall(history, {named.begin(), named.end()});
  for (const Column column : named) {
    if (reader.saw_everything()) reader.require_numbers("--features", column);
    if (!uses(column)) add(column, reader.names()[column]);
  }
  while (judged_ < reader.names().size()) judge(judged_++);

  // If there is no other column of numbers, the counter must be the sensor that the user means.
  for (Column column = 0;
       open_ && columns_.empty() && options.categories.empty() && column < judged_; ++column) {
    if (objection(column) == "row counter" && !excluded_.contains(column)) {
      undecided_.erase(column);
      add(column, reader.names()[column]);
    }
  }
  for (Column column = 0; !open_ && column < judged_; ++column) {
    if (!uses(column)) reader.ignore(column);
  }
  const bool may_come = options.may_come_later && open_ && !reader.saw_everything();
  if (!may_come && options.categories.empty()) require_some();
  checked_for_tags_ = !open_ || !history.features.empty();
  check_for_tags();
}

void Features::require_some() const {
  if (columns_.empty()) {
    throw UnreadableInput(
        fmt::format("no column of numbers is left to be a feature among {}; see --features, "
                    "--categories, --delimiter and --header",
                    quote_all(reader_->names())));
  }
}

Features Features::of_model(Reader& reader, std::span<const std::string> names) {
  if (reader.is_json()) require_overlap(reader, names);
  Features features(reader);
  for (const std::string& name : names) {
    const std::optional<Column> column = reader.find_or_expect(name);
    if (!column) {
      throw InvalidState(fmt::format(
          "the checkpoint is for other columns: the input lacks {}, and its nearest is {}",
          quote(name), quote(nearest_name(reader.names(), name))));
    }
    features.add(*column, name);
  }
  for (Column column = 0; column < reader.names().size(); ++column) {
    if (!features.uses(column)) reader.ignore(column);
  }
  return features;
}

/// Takes up the features of an earlier run that are still wanted, under the names that they had.
void Features::recall(const ColumnHistory& history, const std::set<Column>& named) {
  const std::set<std::string_view> undecided(history.undecided.begin(), history.undecided.end());
  if (reader_->is_json()) require_overlap(*reader_, history.features);
  for (const std::string& name : history.features) {
    const std::optional<Column> column = reader_->find_or_expect(name);
    if (!column || uses(*column) || excluded_.contains(*column)) continue;
    if (open_ ? reader_->is_claimed(*column) : !named.contains(*column)) continue;
    add(*column, name);
    if (open_ && undecided.contains(name)) undecided_.insert(*column);
  }
  for (const std::string& name : history.left_out) {
    const std::optional<Column> column = reader_->find_or_expect(name);
    if (!column || undecided.contains(name) || !excluded_.insert(*column).second) continue;
    const bool is_free = open_ && !reader_->is_claimed(*column) && !uses(*column);
    if (is_free && std::ranges::find(history.text, name) != history.text.end()) {
      dormant_.push_back({*column});
    }
  }
}

void Features::judge(Column column) {
  if (!open_ || reader_->is_claimed(column) || uses(column) || excluded_.contains(column)) return;
  const std::string_view reason = objection(column);
  if (reason.empty()) add(column, reader_->names()[column]);
  if (!reader_->profile(column).settled()) {
    undecided_.insert(column);
  } else if (reason == "text") {
    dormant_.push_back({column});
  }
}

bool Features::reconsider() {
  bool changed = wake_dormant();
  for (auto column = undecided_.begin(); column != undecided_.end();) {
    const bool has_cell = !reader_->text(*column).empty();
    changed |= has_cell && revise(*column);
    column = has_cell && reader_->profile(*column).settled() ? undecided_.erase(column) : ++column;
  }
  const std::size_t width = columns_.size();
  for (; judged_ < reader_->names().size(); ++judged_) {
    reader_->study(judged_);
    judge(judged_);
  }
  check_for_tags();
  return changed || columns_.size() != width;
}

/// Judges a column again with the row's cell. Returns whether it was added or retired.
bool Features::revise(Column column) {
  reader_->study(column);
  const std::string_view reason = objection(column);
  if (reason.empty() && !uses(column)) {
    add(column, reader_->names()[column]);
    return true;
  }
  const bool retires = !reason.empty() && uses(column) && columns_.size() > 1;
  if (retires) {
    const auto position = std::ranges::find(columns_, column) - columns_.begin();
    used_.reset(column);
    columns_.erase(columns_.begin() + position);
    names_.erase(names_.begin() + position);
  }
  if (reason == "text" && !uses(column) && reader_->profile(column).settled()) {
    dormant_.push_back({column});
  }
  return retires;
}

bool Features::wake_dormant() {
  for (Dormant& text : dormant_) {
    if (reader_->text(text.column).empty()) continue;
    text.numbers = reader_->is_number(text.column) ? text.numbers + 1 : 0;
    if (text.numbers < numbers_beyond_doubt) continue;
    reader_->study(text.column);  // For its unit.
    add(text.column, reader_->names()[text.column]);
  }
  return std::erase_if(dormant_, [&](const Dormant& text) { return uses(text.column); }) > 0;
}

void Features::check_for_tags() {
  constexpr std::uint64_t rows_needed = 50;
  if (checked_for_tags_ || (!reader_->saw_everything() && reader_->rows_seen() < rows_needed))
    return;
  checked_for_tags_ = true;
  std::vector<Column> texts;
  for (Column column = 0; column < judged_; ++column) {
    const bool is_free = !reader_->is_claimed(column) && !excluded_.contains(column);
    if (is_free && reader_->kind(column) == ColumnKind::text) texts.push_back(column);
  }
  refuse_pooled_tags(*reader_, columns_, texts);
}

/// An hour or a month alone may be what the user means to learn from; beside a date it is the time.
bool Features::is_part_of_date(Column column) const {
  constexpr std::string_view parts = "year yr month mo day dy hour hr minute min second sec";
  const std::string& name = reader_->names()[column];
  if (!is_one_of(name, parts)) return false;
  const auto has = [&](std::string_view names) {
    return std::ranges::any_of(reader_->names(),
                               [&](auto& each) { return is_one_of(each, names); });
  };
  return has("month mo") && (has("year yr") || has("day dy"));
}

std::string_view Features::objection(Column column) const {
  const std::string_view name = reader_->names()[column];
  if (is_one_of(name, "time")) return "time";
  if (is_one_of(name, "key")) return "key";
  if (is_part_of_date(column)) return "time";
  switch (reader_->kind(column)) {
    case ColumnKind::numbers:
      return {};
    case ColumnKind::counter:
      return "row counter";
    case ColumnKind::times:
      return "time";
    case ColumnKind::text:
      return "text";
    case ColumnKind::empty:
      break;
  }
  // A sensor may be silent at first, so a column is only empty once all of it has been seen.
  const bool never_filled = reader_->saw_everything() && !uses(column);
  return never_filled || reader_->is_unnamed(column) ? "empty" : "";
}

void Features::add(Column column, std::string name) {
  if (columns_.size() == max_dimension) {
    throw UnreadableInput(
        fmt::format("the input has more than the limit of {} features; choose some with --features",
                    max_dimension));
  }
  columns_.push_back(column);
  used_.set(column);
  names_.push_back(std::move(name));
}

Row Features::read() {
  reader_->check_row();
  return reader_->readings(columns_);
}

ColumnHistory Features::history() const {
  ColumnHistory history{names_, {}, {}};
  std::bitset<max_columns> dormant;
  for (const Dormant& text : dormant_) dormant.set(text.column);
  for (Column column = 0; column < judged_; ++column) {
    const std::string& name = reader_->names()[column];
    if (!uses(column)) history.left_out.push_back(name);
    const bool unseen = reader_->kind(column) == ColumnKind::empty;
    const bool is_undecided = undecided_.contains(column);
    if (unseen && is_undecided) history.undecided.push_back(name);
    const bool is_text = is_undecided && !uses(column) && objection(column) == "text";
    if (is_text || dormant[column]) history.text.push_back(name);
  }
  return history;
}

std::string Features::left_out() const {
  std::vector<std::string> parts;
  std::map<std::string_view, std::vector<std::string>> by_reason;
  for (Column column = 0; open_ && column < judged_; ++column) {
    if (uses(column) || reader_->is_claimed(column)) continue;
    const std::string_view reason = objection(column);
    if (reason == "empty" && reader_->is_unnamed(column)) continue;
    by_reason[reason.empty() ? "ignored" : reason].push_back(reader_->names()[column]);
  }
  parts.reserve(by_reason.size());
  for (const auto& [reason, names] : by_reason) {
    parts.push_back(fmt::format("{} ({})", quote_all(names), reason));
  }
  return parts.empty() ? "" : fmt::format("left out {}", fmt::join(parts, "; "));
}

}  // namespace pairstream::cli
