#include "pipeline/shape/tags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace pairstream::shape {
namespace {

constexpr std::string_view other_words = "(other)";

static_assert(max_categories < 64);
std::uint64_t bit_of(double code) { return std::uint64_t{1} << static_cast<unsigned>(code); }

}  // namespace

const std::string& renamed(const std::string& name, const std::vector<Rename>& renames) {
  const auto found = std::ranges::find(renames, name, &Rename::from);
  return found == renames.end() ? name : found->to;
}

Tags::Tags(const std::vector<std::string>& columns, const ShaperOptions& options)
    : names_(options.categories), words_(options.categories.size()) {
  names_.push_back(options.target_tag);
  names_.push_back(options.status_tag);
  lay_out(columns);
}

void Tags::require_room(std::size_t sensors) const {
  // Reserve columns for each category's words, so that no finished row can be too wide.
  if (sensors + categories() * (max_categories + 1) <= max_dimension) return;
  throw InvalidOptions(
      fmt::format("{} sensors and {} categories of {} columns would pass the limit of {} columns",
                  sensors, categories(), max_categories + 1, max_dimension));
}

void Tags::lay_out(std::vector<std::string> columns) {
  slots_.clear();
  for (std::size_t slot = 0; slot < size(); ++slot) {
    const bool unused = names_[slot].empty() && slot < first_sensor_slot();
    if (unused || slots_.emplace(names_[slot], slot).second) continue;
    throw InvalidOptions(fmt::format("two tags are named \"{}\"", names_[slot]));
  }
  // A category's own name may be listed as a column, as a placeholder for its words.
  std::erase_if(columns,
                [&](const auto& name) { return find(name).value_or(size()) < categories(); });
  sources_.clear();
  sensors_.clear();
  shown_words_.assign(categories(), 0);
  std::set<std::string_view> seen;
  for (const std::string& name : columns) {
    const std::string_view source = source_of(name, category_names());
    const std::size_t slot = slots_.emplace(source, size()).first->second;
    if (!seen.insert(name).second || slot == target_slot() || slot == status_slot()) {
      throw InvalidOptions(
          fmt::format("two columns are named \"{}\"; give each its own name", name));
    }
    if (slot == size()) names_.push_back(name);
    if (slot < categories()) {
      sources_.push_back({slot, learn_code(slot, name.substr(source.size() + 1))});
      shown_words_[slot] |= bit_of(sources_.back().code);
    } else {
      sources_.push_back({slot, missing});
      sensors_.push_back(name);
    }
  }
  require_room(size() - first_sensor_slot());
  if (columns.size() - sensors_.size() > categories() * (max_categories + 1)) {
    throw InvalidOptions(fmt::format("a category has more than {} words", max_categories));
  }
  hidden_.clear();
  for (std::size_t slot = first_sensor_slot(); slot < size(); ++slot) {
    if (!seen.contains(names_[slot])) hidden_.push_back(slot);
  }
  columns_ = std::move(columns);
}

std::size_t Tags::add(std::string_view tag) {
  if (tag.size() > max_tag_bytes) {
    throw InvalidInput(fmt::format("a tag is longer than the limit of {} bytes", max_tag_bytes));
  }
  if (source_of(tag, category_names()) != tag) {
    throw InvalidInput(fmt::format("the tag \"{}\" is named as a word of a category is", tag));
  }
  try {
    require_room(size() - first_sensor_slot() + 1);
  } catch (const InvalidOptions& error) {
    throw InvalidInput(fmt::format("the tag \"{}\" is one too many: {}", tag, error.what()));
  }
  slots_.emplace(tag, size());
  hidden_.push_back(size());
  names_.emplace_back(tag);
  return size() - 1;
}

double Tags::code_of(std::size_t category, std::string_view word) const {
  if (word.empty()) return missing;
  const std::vector<std::string>& words = words_[category];
  const std::size_t code = std::ranges::find(words, word.substr(0, max_tag_bytes)) - words.begin();
  return static_cast<double>(std::min(code, max_categories));
}

double Tags::learn_code(std::size_t category, std::string_view word) {
  const double code = code_of(category, word);
  std::vector<std::string>& words = words_[category];
  if (code == static_cast<double>(words.size())) {
    words.emplace_back(words.size() < max_categories ? word.substr(0, max_tag_bytes) : other_words);
  }
  return code;
}

bool Tags::is_code(std::size_t category, double code) const {
  return code >= 0 && code < static_cast<double>(words_[category].size()) &&
         code == std::floor(code);
}

std::vector<std::string> Tags::sensors_to_show(Row reported) {
  if (reported.empty()) return {};
  std::vector<std::string> names;
  for (const std::size_t slot : hidden_) {
    if (!std::isnan(reported[slot]) || (has_put_off_ && pause_ == 0)) names.push_back(names_[slot]);
  }
  if (pause_ > 0) {
    --pause_;
    has_put_off_ |= !names.empty();
    return {};
  }
  // A change of columns is quadratic in their number, so a wide stream adds new tags in batches.
  constexpr std::size_t wide = 64;
  constexpr std::size_t columns_per_row_of_pause = 16;
  const std::size_t width = columns_.size() + names.size();
  if (!names.empty() && width >= wide) pause_ = width / columns_per_row_of_pause;
  has_put_off_ = false;
  return names;
}

bool Tags::show(Row slots, Row reported, std::vector<std::size_t>& new_words) {
  std::vector<std::string> added = sensors_to_show(reported);
  const std::size_t new_sensors = added.size();
  for (std::size_t category = 0; category < categories(); ++category) {
    const double code = slots[category];
    if (!is_code(category, code) || (shown_words_[category] & bit_of(code)) != 0) continue;
    std::string name = names_[category] + '=' + words_[category][static_cast<std::size_t>(code)];
    if (std::ranges::find(columns_, name) == columns_.end()) added.push_back(std::move(name));
  }
  for (std::size_t j = new_sensors; j < added.size(); ++j) new_words.push_back(columns_.size() + j);
  if (added.empty()) return false;
  added.insert(added.begin(), columns_.begin(), columns_.end());
  lay_out(std::move(added));
  return true;
}

bool Tags::is_shown(std::size_t slot) const {
  return slot >= first_sensor_slot() && !std::ranges::binary_search(hidden_, slot);
}

void Tags::spread(Row slots, std::vector<double>& row) const {
  row.resize(columns_.size());
  std::ranges::transform(sources_, row.begin(), [&](const Source& source) {
    const double value = slots[source.slot];
    const bool is_word = source.slot < categories() && !std::isnan(value);
    return is_word ? static_cast<double>(value == source.code) : value;
  });
}

void Tags::gather(Row readings, std::vector<double>& slots) const {
  slots.assign(size(), missing);
  auto reading = readings.begin();
  for (const Source& source : sources_) {
    if (source.slot >= categories()) slots[source.slot] = *reading++;
  }
}

std::vector<std::optional<std::size_t>> Tags::change_sensors(
    const std::vector<std::string>& sensors, const std::vector<Rename>& renames) {
  NameTable old_slots;
  for (std::size_t slot = first_sensor_slot(); slot < size(); ++slot) {
    old_slots.emplace(renamed(names_[slot], renames), slot);
  }
  std::vector<std::string> columns = sensors;
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    if (sources_[j].slot >= categories()) continue;
    if (std::ranges::find(sensors, columns_[j]) == sensors.end()) columns.push_back(columns_[j]);
  }

  Tags changed = *this;
  changed.names_.resize(first_sensor_slot());
  for (const std::size_t slot : hidden_) changed.names_.push_back(names_[slot]);
  changed.lay_out(std::move(columns));
  *this = std::move(changed);

  std::vector<std::optional<std::size_t>> map(size());
  for (std::size_t slot = 0; slot < size(); ++slot) {
    const auto old = old_slots.find(names_[slot]);
    if (slot < first_sensor_slot()) {
      map[slot] = slot;
    } else if (old != old_slots.end()) {
      map[slot] = old->second;
    }
  }
  return map;
}

void Tags::persist(state::Archive& archive) {
  std::vector<std::string> sensors(names_.begin() + first_sensor_slot(), names_.end());
  archive.field("sensors", sensors);
  for (std::size_t category = 0; category < categories(); ++category) {
    archive.field(fmt::format("words{}", category), words_[category]);
    archive.require(words_[category].size() <= max_categories + 1, "a category's words must fit");
  }
  archive.field("columns", columns_);
  archive.field("pause", pause_);
  archive.field("has_put_off", has_put_off_);
  if (!archive.loading()) return;
  names_.resize(first_sensor_slot());
  names_.insert(names_.end(), sensors.begin(), sensors.end());
  lay_out(columns_);
}

}  // namespace pairstream::shape
