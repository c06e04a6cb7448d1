#include "input/json_table.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "errors.hpp"
#include "input/limits.hpp"
#include "input/text.hpp"

namespace pairstream::cli {
namespace {

namespace ondemand = simdjson::ondemand;
static_assert(Lines::padding >= simdjson::SIMDJSON_PADDING);

bool is_blank_or_remark(std::string_view line) {
  return line.empty() || line.starts_with("//") || line.starts_with('#') || line.starts_with("```");
}

/// Reads scalars as the text that they were written in, so that NaN, which Python writes, and
/// numbers in quotes go the same way as the cells of a CSV file.
class JsonTable final : public Table {
 public:
  JsonTable(Lines lines, bool messages) : Table(std::move(lines)), messages_(messages) {}

  bool next() override {
    while (lines_.next()) {
      const std::string_view text = trim(lines_.text());
      if (is_blank_or_remark(text)) continue;
      read_row(text);
      cells_ = values_;
      return true;
    }
    return false;
  }

  std::optional<std::size_t> expect(std::string_view name) override {
    const std::size_t column = add_column(valid_utf8(name));
    columns_.emplace(names_[column], column);
    expected_.emplace(fold(names_[column]), column);
    return column;
  }

 private:
  struct Field {
    std::string path;
    std::optional<std::size_t> column;
  };

  void read_row(std::string_view text) {
    fault_.clear();
    const std::size_t known = names_.size();
    try {
      parse(text);
      if (messages_) judge_new_fields(known);
    } catch (const simdjson::simdjson_error&) {
      fault_ = fmt::format("it is not one JSON object: {}", quote(text));
    } catch (const UnreadableInput& error) {
      if (!messages_) throw;
      fault_ = error.what();
    }
    if (fault_.empty()) return;
    forget_columns_from(known);
    values_.assign(known, {});
  }

  /// Refuses a message with very many new fields, such as a list of devices, unless the next
  /// message has the same ones, as a device with many sensors would.
  void judge_new_fields(std::size_t known) {
    constexpr std::size_t most_at_once = 64;
    const std::size_t added = names_.size() - known;
    const std::string flood = added > most_at_once ? names_.back() : "";
    const auto is_item = [](const std::string& name) {
      return name.find(".1.") != std::string::npos;
    };
    if (std::exchange(last_flood_, flood) == flood || flood.empty()) return;
    if (known == 0 && std::ranges::none_of(names_, is_item)) return;
    fault_ = fmt::format(
        "it brings {} new fields at once, such as {}; name them with --features if they are "
        "sensors",
        added, quote(flood));
  }

  void parse(std::string_view text) {
    std::ranges::fill(values_, std::string_view());
    prefix_.clear();
    position_ = 0;
    auto document = parser_.iterate(text, text.size() + Lines::padding);
    if (document.error() == simdjson::UTF8_ERROR) {
      repaired_ = valid_utf8(text).append(Lines::padding, ' ');
      parse(trim(repaired_));
      return;
    }
    read_members(document.get_value(), 1);
    if (!text.starts_with('{') || document.current_location().error() == simdjson::SUCCESS) {
      throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    }
  }

  /// Of an object or an array, whose members' names all begin with `prefix_`.
  void read_members(ondemand::value parent, std::size_t depth) {
    if (parent.raw_json_token().starts_with('{')) {
      for (ondemand::field field : parent.get_object()) {
        const std::string_view name = name_of(field);
        read_member(name, field.value(), depth);
      }
    } else {
      std::size_t index = 0;
      for (const ondemand::value item : parent.get_array()) {
        read_member(fmt::format_int(index++).c_str(), item, depth);
      }
    }
  }

  /// Only a name with an escape in it has to be copied.
  [[gnu::always_inline]] static std::string_view name_of(ondemand::field& field) {
    const char* first = field.key().raw();
    const char* last = first;
    while (*last != '"' && *last != '\\') ++last;
    return *last == '"' ? std::string_view(first, last) : field.unescaped_key().value();
  }

  /// Inlined, like `name_of`, so that simdjson's iterators stay in registers.
  [[gnu::always_inline]] void read_member(std::string_view name, ondemand::value value,
                                          std::size_t depth) {
    if (depth > max_json_depth) refuse("is nested deeper than", max_json_depth, "levels");
    const std::string_view token = value.raw_json_token();
    if (!token.starts_with('{') && !token.starts_with('[')) {
      const std::size_t column = column_of(name);
      values_[column] = token.starts_with('"') ? value.get_string().value() : scalar(token);
      return;
    }
    const std::size_t outer = prefix_.size();
    prefix_.append(name).push_back('.');
    read_members(value, depth + 1);
    prefix_.resize(outer);
  }

  static std::string_view scalar(std::string_view token) {
    if (token.empty() || token[0] == ',' || token[0] == '}' || token[0] == ']' || token[0] == ':') {
      throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    }
    if (is_digit(token.back())) return token;
    token = trim(token);
    return token == "null" ? "" : token;
  }

  /// Most rows have their fields in the order of the row before, which saves looking them up.
  [[gnu::always_inline]] std::size_t column_of(std::string_view name) {
    if (position_ == order_.size()) order_.emplace_back();
    auto& [path, column] = order_[position_++];
    const bool is_same =
        column && path.size() == prefix_.size() + name.size() &&
        std::ranges::equal(prefix_, std::span(path).first(prefix_.size())) &&
        std::ranges::equal(name, std::span(path).last(name.size()), std::equal_to());
    if (!is_same) column = look_up(path.assign(prefix_).append(name));
    return *column;
  }

  /// An expected column goes to the field of its exact name, or else to the first that folds alike.
  [[gnu::noinline]] std::size_t look_up(const std::string& path) {
    const auto exact = columns_.find(path);
    const auto awaited = expected_.empty() ? expected_.end() : expected_.find(fold(path));
    if (awaited == expected_.end() ||
        (exact != columns_.end() && exact->second != awaited->second)) {
      return exact != columns_.end() ? exact->second : columns_[path] = add_column(path);
    }
    return columns_[path] = expected_.extract(awaited).mapped();
  }

  std::size_t add_column(const std::string& name) {
    if (names_.size() == max_columns) refuse("brings the fields past", max_columns, "columns");
    if (name.size() > max_json_name_bytes) refuse("has a name past", max_json_name_bytes, "bytes");
    names_.push_back(name);
    values_.emplace_back();
    cells_ = values_;
    return names_.size() - 1;
  }

  /// Removes the columns that a bad line added.
  void forget_columns_from(std::size_t first) {
    if (first == names_.size()) return;
    names_.resize(first);
    std::erase_if(columns_, [&](const auto& entry) { return entry.second >= first; });
    order_.clear();
  }

  [[noreturn]] void refuse(std::string_view what, std::size_t limit, std::string_view unit) const {
    throw UnreadableInput(fmt::format("line {} {} the limit of {} {}", line(), what, limit, unit));
  }

  bool messages_;
  std::string last_flood_;  // The last field of the line before, if that brought many.
  ondemand::parser parser_;
  std::vector<std::string_view> values_;
  std::unordered_map<std::string, std::size_t> columns_;   // By path.
  std::unordered_map<std::string, std::size_t> expected_;  // By folded name, until they appear.
  std::vector<Field> order_;
  std::size_t position_ = 0;
  std::string prefix_;
  std::string repaired_;
};

}  // namespace

bool is_json_object(std::string_view line) {
  if (!line.starts_with('{')) return false;
  const std::string_view inner = trim(line.substr(1));
  return inner.starts_with('"') || inner == "}";
}

bool is_json_lines(std::string_view top) {
  // A stream may begin with a greeting, or with part of a line if it is joined late.
  Lines lines(memory_source(top));
  for (std::size_t tried = 0; tried < max_top_rows && lines.next();) {
    const std::string_view text = trim(lines.text());
    if (is_blank_or_remark(text)) continue;
    const std::string_view inner = trim(text.substr(1));
    const bool opens_more = inner.empty() || inner[0] == '{' || inner[0] == '[';
    if (tried++ == 0 && ((text[0] == '[' && opens_more) || text == "{")) {
      throw UnreadableInput(fmt::format(
          "the input is JSON, but not one object on each line; convert it with jq -c '{}'",
          text[0] == '[' ? ".[]" : "."));
    }
    if (is_json_object(text)) return true;
    const std::size_t space = text.find(' ');
    if (tried == 1 && text.find_first_of(",;:\"") > space && text.ends_with('}') &&
        is_json_object(text.substr(space + 1))) {
      throw UnreadableInput(
          fmt::format("each line has a topic, such as {}, before its JSON; read the broker with "
                      "--mqtt and --topic, or remove the topics with cut -d' ' -f2-",
                      quote(text.substr(0, space))));
    }
  }
  return false;
}

std::unique_ptr<Table> json_table(Lines lines, bool messages) {
  return std::make_unique<JsonTable>(std::move(lines), messages);
}

}  // namespace pairstream::cli
