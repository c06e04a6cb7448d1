#include "input/tag_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "errors.hpp"
#include "input/csv_rows.hpp"
#include "input/text.hpp"

namespace pairstream::cli {
namespace {

std::vector<std::string> items_of(std::span<const std::string> lists) {
  std::vector<std::string> items;
  for (const std::string& list : lists)
    std::ranges::move(split_list(list), std::back_inserter(items));
  return items;
}

ColumnSettings with_clock(ColumnSettings settings) {
  settings.needs_clock = true;
  return settings;
}

}  // namespace

TagLines::TagLines(Reader& reader, const ColumnSettings& settings, std::vector<std::string> known)
    : TagLines(reader, settings, std::move(known), /*may_sort=*/true) {}

TagLines::TagLines(Reader& reader, const ColumnSettings& settings, std::vector<std::string> known,
                   bool may_sort)
    : reader_(&reader),
      settings_(with_clock(settings)),
      tag_column_(reader.claim("--tag", settings.labels.tag).value_or(0)),
      value_column_(reader.claim("--value", settings.labels.value).value_or(0)),
      roles_(reader, settings_),
      named_(items_of(settings.features.features)),
      ignored_(items_of(settings.features.ignore)) {
  if (tag_column_ == value_column_) throw InvalidOptions("--tag and --value name the same column");
  for (Column column = 0; column < reader.names().size(); ++column) reader.ignore(column);
  settings_.shape.target_tag = roles_.target() ? "" : settings.roles.target;
  settings_.shape.status_tag = roles_.status() ? "" : settings.roles.status;

  const NameIndex known_index(known);
  for (const std::string& name : named_.empty() ? known : named_) {
    const auto position = known_index.find(name);
    const Role role = judge(name).role;
    if (role == Role::sensor || (role == Role::left_out && !ignored_.find(name))) {
      sensors_.push_back(position ? known[*position] : name);
    }
  }
  sensor_index_.extend(sensors_);
  sorts_ = may_sort && !settings.labels.time.empty() && is_sorted_by_tag(settings);
  if (sorts_)
    reader.note("the input is in the order of its tags, so it is sorted by time in memory");
}

/// Whether the file is in order of tag and not of time, as a melted table or an export often is.
bool TagLines::is_sorted_by_tag(const ColumnSettings& settings) const {
  std::optional<Reader> sample = reader_->sample_of_file();
  if (!sample) return false;
  TagLines lines(*sample, settings, sensors_, /*may_sort=*/false);
  Shaper shaper({}, shape());
  std::size_t tags_before_last = 0;
  const Use use = [&](const Reading& reading, std::uint64_t /*line*/) {
    shaper.update(reading);
    while (shaper.next() != nullptr) continue;
  };
  while (sample->next()) {
    tags_before_last = lines.tags_.size();
    try {
      lines.take(use);
    } catch (const InvalidInput&) {
      continue;  // The bad line is reported when it is read again for use.
    }
  }
  constexpr std::uint64_t many = 16;
  const ShaperSummary seen = shaper.summary();
  const bool ends_with_another = tags_before_last == 1 && lines.tags_.size() == 2;
  return (ends_with_another && seen.rows >= many && !reader_->saw_everything()) ||
         (seen.dropped >= many && 10 * seen.dropped > seen.readings);
}

TagLines::Tag TagLines::judge(std::string_view spelling) const {
  const std::string folded = fold(spelling);
  const auto is_it = [&](const std::string& name) { return !name.empty() && fold(name) == folded; };
  if (is_it(shape().target_tag)) return {shape().target_tag, Role::target};
  if (is_it(shape().status_tag)) return {shape().status_tag, Role::status};
  const auto category = std::ranges::find_if(shape().categories, is_it);
  if (category != shape().categories.end()) return {*category, Role::category};
  const auto known = sensor_index_.find(spelling);
  const bool is_wanted = !ignored_.find(spelling) && (known || named_.empty());
  const Role role = is_wanted ? Role::sensor : Role::left_out;
  // Only a name that the user typed may be spelled otherwise: two tags may differ by case alone.
  return {known && !named_.empty() ? sensors_[*known] : valid_utf8(spelling), role};
}

TagLines::Tag& TagLines::tag_of(std::string_view spelling) {
  if (const auto found = tags_.find(spelling); found != tags_.end()) return found->second;
  if (trim(spelling).empty()) reader_->reject(tag_column_, "but each line needs a tag");
  if (spelling.size() > max_tag_bytes) reader_->reject(tag_column_, "which is too long for a tag");
  if (tags_.size() == max_columns) {
    throw UnreadableInput(
        fmt::format("line {} brings the tags past the limit of {}; is --tag right?",
                    reader_->line(), max_columns));
  }
  return tags_.emplace(spelling, judge(trim(spelling))).first->second;
}

void TagLines::read_value(Tag& tag, Reading& reading) {
  if (tag.role == Role::category) {
    reading.word = reader_->word(value_column_);
  } else if (tag.role == Role::target) {
    reading.value = roles_.outcome_in(value_column_);
  } else if (tag.role == Role::status) {
    reading.status = std::max(reading.status, roles_.status_in(value_column_));
  } else if (const auto number = reader_->number_unless_text(value_column_)) {
    reading.value = *number;
  } else {
    reading.word = reader_->text(value_column_);
    if (std::exchange(tag.has_had_text, true)) return;
    reader_->note(fmt::format(
        "line {}: the tag {} holds {}; text is taken as a missing reading, or see --categories",
        reader_->line(), quote(tag.name), quote(reading.word)));
  }
}

void TagLines::take(const Use& use) {
  reader_->check_row();
  Tag& tag = tag_of(reader_->text(tag_column_));
  if (tag.role == Role::left_out) return;
  const Observation row = roles_.read();
  Reading reading{.tag = tag.name,
                  .key = row.key,
                  .time = row.time,
                  .clock = row.clock,
                  .sequence = roles_.sequence(/*may_be_missing=*/false),
                  .outcome = row.outcome,
                  .status = row.status,
                  .reset_baseline = row.reset_baseline};
  read_value(tag, reading);
  if (!sorts_) {
    use(reading, reader_->line());
    return;
  }
  keep(reading);
  if (kept_.size() < max_sorted_readings) return;
  reader_->note(fmt::format("only the first {} readings are sorted; sort the file by time",
                            max_sorted_readings));
  release(use);
}

void TagLines::keep(Reading reading) {
  if (std::isnan(reading.clock)) throw InvalidInput("it has no time to be sorted by");
  for (std::string_view* text : {&reading.tag, &reading.word, &reading.key, &reading.time}) {
    const auto found = kept_texts_.find(*text);
    *text = found != kept_texts_.end() ? *found : *kept_texts_.emplace(*text).first;
  }
  kept_.push_back({reading, reader_->line()});
}

void TagLines::release(const Use& use) {
  sorts_ = false;
  std::ranges::sort(kept_, {},
                    [](const Kept& each) { return std::pair(each.reading.clock, each.line); });
  for (const auto& [reading, line] : std::exchange(kept_, {})) use(reading, line);
  kept_texts_.clear();
}

void TagLines::finish(const Use& use) {
  release(use);
  std::vector<std::string> wanted = named_;
  wanted.insert(wanted.end(), shape().categories.begin(), shape().categories.end());
  wanted.insert(wanted.end(), {shape().target_tag, shape().status_tag});
  std::set<std::string> seen{""};
  for (const auto& [spelling, tag] : tags_) seen.insert(fold(spelling));
  std::erase_if(wanted, [&](const std::string& name) { return seen.contains(fold(name)); });
  if (!wanted.empty()) reader_->note("no line had the tag or the column " + quote_all(wanted));
}

Schema TagLines::schema() const {
  const std::string& target = settings_.roles.target;
  return {.columns = sensors_, .target = settings_.reads_outcomes ? target : "", .open = true};
}

}  // namespace pairstream::cli
