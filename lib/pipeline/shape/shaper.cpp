#include "pairstream/shaper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "core/checks.hpp"
#include "fields/shape.hpp"
#include "pipeline/shape/row_queue.hpp"
#include "state/archive.hpp"
#include "state/kinds.hpp"

namespace pairstream {
namespace {

constexpr std::size_t most_wait_rows = 100'000;

void require_distinct_words(std::string_view option, std::span<const std::string> words) {
  std::set<std::string_view> seen{""};
  for (const std::string& word : words) {
    if (seen.insert(word).second) continue;
    throw InvalidOptions(fmt::format("{} has \"{}\", which is empty or comes twice", option, word));
  }
}

Status status_in(const Reading& reading) {
  const bool is_number = reading.word.empty() && !std::isnan(reading.value);
  const std::string word = is_number ? fmt::format("{}", reading.value) : std::string(reading.word);
  if (const auto status = status_named(word)) return *status;
  throw InvalidInput(
      fmt::format("the status \"{:.80}\" is not running, stopped, failed, removed, 0 or 1", word));
}

}  // namespace

void ShaperOptions::validate() const {
  if (every) require_positive("every", *every);
  if (hold) require_between("hold", *hold, 0, HUGE_VAL);
  require_between("wait_rows", static_cast<double>(wait_rows), 1, most_wait_rows);
  require_distinct_words("levels", levels);
  if (levels.size() == 1) throw InvalidOptions("levels has one word, but an order needs two");
  std::vector<std::string> tags = categories;
  if (!target_tag.empty()) tags.push_back(target_tag);
  if (!status_tag.empty()) tags.push_back(status_tag);
  require_distinct_words("categories, with target_tag and status_tag,", tags);
  for (const std::string& name : categories) {
    if (name.find('=') == std::string::npos) continue;
    throw InvalidOptions(fmt::format("the category \"{}\" must have no = in its name", name));
  }
}

struct Shaper::Impl {
  Impl(const std::vector<std::string>& columns, const ShaperOptions& given)
      : options((given.validate(), given)), tags(columns, options), queue(options) {}

  void check(const Reading& reading) const {
    if (reading.tag.empty()) throw InvalidInput("a reading's tag is empty");
    if (std::isinf(reading.value) || std::isinf(reading.clock)) {
      throw InvalidInput(fmt::format(
          "a reading of \"{:.80}\" has an infinite value or clock; pass NaN for a missing one",
          reading.tag));
    }
    if (options.every && !std::isfinite(reading.clock / *options.every)) {
      throw InvalidInput("a reading has no time that can be put in a tick");
    }
    check_outcome(reading.outcome.value);
  }

  void check(Row readings, std::span<const std::string_view> words) const {
    check_row(readings, tags.sensors().size());
    if (words.size() == tags.categories()) return;
    throw InvalidInput(fmt::format("a row has {} words, but there are {} categories", words.size(),
                                   tags.categories()));
  }

  double code(std::size_t category, std::string_view word) {
    return frozen ? tags.code_of(category, word) : tags.learn_code(category, word);
  }

  /// The value for the reading's slot. A status or an outcome is moved to its own field instead.
  double value_for(std::size_t slot, Reading& reading) {
    if (slot < tags.categories()) {
      const bool is_number = reading.word.empty() && !std::isnan(reading.value);
      return is_number ? code(slot, fmt::format("{}", reading.value)) : code(slot, reading.word);
    }
    if (slot == tags.status_slot()) {
      reading.status = std::max(reading.status, status_in(reading));
      return missing;
    }
    if (slot == tags.target_slot()) {
      reading.outcome =
          reading.word.empty() ? reading.value : level_of(reading.word, options.levels);
      return missing;
    }
    return reading.word.empty() ? reading.value : missing;
  }

  /// Lays out the readings of `row` from its slots.
  void spread(Row slots, Row reported) {
    new_words.clear();
    row.new_columns = !frozen && tags.show(slots, reported, new_words);
    row.new_categories = new_words;
    tags.spread(slots, fresh);
    row.observation.readings = fresh;
  }

  /// `values`, which are those of `row`, with their gaps filled by `holder`.
  Row hold(Row values, Row reported, shape::Holder& holder) const {
    const Observation& made = row.observation;
    // Readings from a stopped machine are not held, since they differ from those while it runs.
    const bool is_used = made.status != Status::stopped && !values.empty();
    const Row with_held = is_used ? holder.update(values, made.clock, reported) : values;
    if (made.status > Status::stopped) holder.reset();
    return with_held;
  }

  void encode(const Observation& wide, std::span<const std::string_view> words) {
    if (!wide.readings.empty() || !words.empty()) check(wide.readings, words);
    row = {wide};
    row.observation.words = {};
    row.observation.fresh = {};
    if (words.empty()) return;
    tags.gather(wide.readings, wide_slots);
    for (std::size_t j = 0; j < words.size(); ++j) wide_slots[j] = code(j, words[j]);
    spread(wide_slots, {});
  }

  ShaperOptions options;
  shape::Tags tags;
  shape::RowQueue queue;
  ShaperSummary counts;
  bool frozen = false;

  // Storage for the row that was last returned.
  ShapedRow row;
  shape::OpenRow closed;
  std::string key;
  std::vector<double> wide_slots;
  std::vector<double> fresh;
  std::vector<double> held;
  std::vector<std::size_t> new_words;
};

Shaper::Shaper(const std::vector<std::string>& columns, const ShaperOptions& options)
    : impl_(std::in_place, columns, options) {}

void Shaper::update(const Reading& reading) {
  Impl& self = *impl_;
  self.check(reading);
  std::optional<std::size_t> slot = self.tags.find(reading.tag);
  if (!slot && self.frozen) return;
  const bool is_text =
      !reading.word.empty() && slot.value_or(SIZE_MAX) >= self.tags.first_sensor_slot();
  if (is_text && !slot) {
    ++self.counts.words;
    return;  // A tag becomes a sensor with its first number.
  }
  if (!slot) slot = self.tags.add(reading.tag);
  Reading taken = reading;
  const double value = self.value_for(*slot, taken);
  shape::OpenRows& rows = self.queue.rows_of(reading.key, self.options, self.tags.size());
  if (rows.is_replay(taken, *slot)) {
    ++self.counts.replayed;
    return;
  }
  self.counts.words += is_text ? 1 : 0;
  if (rows.take(taken, *slot, value, self.counts)) self.queue.push(rows);
  ++self.counts.readings;
}

bool Shaper::is_routine(const Reading& reading) const try {
  impl_->check(reading);
  const std::optional<std::size_t> slot = impl_->tags.find(reading.tag);
  if (slot == impl_->tags.status_slot()) std::ignore = status_in(reading);
  if (slot == impl_->tags.target_slot() && !reading.word.empty())
    std::ignore = level_of(reading.word, impl_->options.levels);
  return slot.has_value();
} catch (const InvalidInput&) {
  return false;
}

const ShapedRow* Shaper::next() {
  Impl& self = *impl_;
  shape::OpenRows* rows = self.queue.pop(self.tags);
  if (rows == nullptr) return nullptr;
  shape::OpenRow& closed = self.closed;
  rows->close(closed, self.counts);
  ++self.counts.rows;
  // Pass the outcome to the holder only so that it learns its interval and rows can wait for it.
  if (!std::isnan(closed.reported[self.tags.target_slot()])) {
    closed.values[self.tags.target_slot()] = closed.outcome.value;
  }
  self.key = rows->key();
  Observation& made = self.row.observation;
  made = {.outcome = closed.outcome, .key = self.key, .time = closed.time, .clock = closed.clock};
  made.status = closed.status;
  made.reset_baseline = closed.reset_baseline;
  self.spread(closed.values, closed.reported);
  made.fresh = made.readings;
  const Row with_held = self.hold(closed.values, closed.reported, rows->holder());
  if (with_held.data() != closed.values.data()) {
    self.tags.spread(with_held, self.held);
    made.readings = self.held;
  }
  const bool only_news = made.status != Status::running || made.reset_baseline;
  if (only_news && std::ranges::all_of(made.fresh, [](double x) { return std::isnan(x); })) {
    made.readings = made.fresh = {};
  }
  return &self.row;
}

void Shaper::finish() { impl_->queue.finish(); }

const ShapedRow& Shaper::update(const Observation& row, std::span<const std::string_view> words) {
  Impl& self = *impl_;
  self.encode(row, words);
  shape::Holder& holder = self.queue.rows_of(row.key, self.options, 0).row_holder();
  if (holder.dimension() != columns().size()) holder.widen(columns().size());
  Observation& made = self.row.observation;
  made.fresh = made.readings;
  made.readings = self.hold(made.fresh, {}, holder);
  return self.row;
}

const ShapedRow& Shaper::encode(const Observation& row, std::span<const std::string_view> words) {
  impl_->encode(row, words);
  return impl_->row;
}

void Shaper::check(Row readings, std::span<const std::string_view> words) const {
  impl_->check(readings, words);
}

std::vector<double> Shaper::encoded(Row readings, std::span<const std::string_view> words) const {
  impl_->check(readings, words);
  std::vector<double> slots;
  std::vector<double> row;
  impl_->tags.gather(readings, slots);
  for (std::size_t j = 0; j < words.size(); ++j) slots[j] = impl_->tags.code_of(j, words[j]);
  impl_->tags.spread(slots, row);
  return row;
}

const std::vector<std::string>& Shaper::columns() const { return impl_->tags.columns(); }
const std::vector<std::string>& Shaper::sensors() const { return impl_->tags.sensors(); }

void Shaper::change_columns(const std::vector<std::string>& sensors,
                            const std::vector<Rename>& renames) {
  if (renames.empty() && (sensors == this->sensors() || sensors == columns())) return;
  shape::NameTable before;
  for (std::size_t j = 0; j < columns().size(); ++j)
    before.emplace(shape::renamed(columns()[j], renames), j);
  const auto slots = impl_->tags.change_sensors(sensors, renames);
  std::vector<std::optional<std::size_t>> positions;
  for (const std::string& name : columns()) {
    const auto old = before.find(name);
    positions.push_back(old == before.end() ? std::nullopt : std::optional(old->second));
  }
  impl_->queue.change_columns(slots, positions);
}

void Shaper::name_tags(const std::string& target_tag, const std::string& status_tag) {
  ShaperOptions named = options();
  named.target_tag = target_tag;
  named.status_tag = status_tag;
  if (named == options()) return;
  if (impl_->counts.readings > 0) {
    throw InvalidOptions(fmt::format(
        R"(readings have been taken with the target tag "{}" and the status tag "{}", not "{}" and "{}")",
        options().target_tag, options().status_tag, target_tag, status_tag));
  }
  Shaper renamed(columns(), named);
  renamed.freeze(impl_->frozen);
  *this = std::move(renamed);
}

void Shaper::freeze(bool frozen) { impl_->frozen = frozen; }
bool Shaper::contains(std::string_view key) const { return impl_->queue.contains(key); }
void Shaper::drop(std::string_view key) { impl_->queue.drop(key); }
void Shaper::reset() { *this = Shaper(columns(), options()); }
const ShaperOptions& Shaper::options() const { return impl_->options; }

ShaperSummary Shaper::summary() const {
  ShaperSummary summary = impl_->counts;
  summary.waiting = impl_->queue.size();
  summary.keys = impl_->queue.keys();
  return summary;
}

void persist(state::Archive& archive, Shaper& shaper) {
  ShaperOptions options = shaper.options();
  archive.field("options", options);
  if (archive.loading()) shaper = Shaper({}, options);
  auto& self = *detail::Access::impl(shaper);
  archive.field("tags", self.tags);
  archive.group("queue", [&] { self.queue.persist(archive, options, self.tags.size()); });
  archive.field("readings", self.counts.readings);
  archive.field("rows", self.counts.rows);
  archive.field("late", self.counts.late);
  archive.field("dropped", self.counts.dropped);
  archive.field("replaced", self.counts.replaced);
  archive.field("words", self.counts.words);
  archive.field("frozen", self.frozen);
}

Bytes Shaper::save() const { return state::save(*this); }
Shaper Shaper::load(ByteView bytes) { return state::load(bytes, Shaper()); }

}  // namespace pairstream
