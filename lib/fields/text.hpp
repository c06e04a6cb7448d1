#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fields/field.hpp"
#include "pairstream/errors.hpp"
#include "pairstream/kernel.hpp"
#include "pairstream/loss.hpp"

// The values of options, from text and back.
namespace pairstream {

// Each throws InvalidOptions if `text` is not a value of its type.
void parse_value(std::string_view text, std::string& value);
void parse_value(std::string_view text, double& value);
/// It may be written "1e6".
void parse_value(std::string_view text, std::uint64_t& value);
void parse_value(std::string_view text, bool& value);
/// "a,b,c"
void parse_value(std::string_view text, std::vector<std::string>& value);
/// "centre:scale" for each column, with commas between.
void parse_value(std::string_view text, Scaling& value);
inline void parse_value(std::string_view text, Loss& value) { value = Loss::named(text); }

/// Throws InvalidOptions, listing the words, unless `text` is one of them.
[[nodiscard]] std::size_t position_of_word(std::string_view text,
                                           std::span<const char* const> words);

template <Worded Enum>
void parse_value(std::string_view text, Enum& value) {
  value = static_cast<Enum>(position_of_word(text, words_for(value)));
}

template <class T>
void parse_value(std::string_view text, std::optional<T>& value) {
  parse_value(text, value.emplace());
}

[[nodiscard]] inline std::string value_text(const std::string& value) { return value; }
[[nodiscard]] std::string value_text(double value);
[[nodiscard]] inline std::string value_text(std::uint64_t value) { return std::to_string(value); }
[[nodiscard]] inline std::string value_text(bool value) { return value ? "true" : "false"; }
[[nodiscard]] std::string value_text(const std::vector<std::string>& value);
[[nodiscard]] std::string value_text(const Scaling& value);
[[nodiscard]] inline std::string value_text(const Loss& loss) { return loss->name(); }

[[nodiscard]] std::string value_text(Worded auto choice) { return std::string(word_of(choice)); }

template <class T>
[[nodiscard]] std::string value_text(const std::optional<T>& value) {
  return value ? value_text(*value) : "unset";
}

/// As parse_value, with `name` in the error.
template <class T>
void parse_named(std::string_view name, std::string_view text, T& value) {
  try {
    parse_value(text, value);
  } catch (const InvalidOptions& error) {
    throw InvalidOptions(std::string(name) + ": " + error.what());
  }
}

template <Listed... T>
[[nodiscard]] std::vector<std::string> field_names(const T&... objects) {
  std::vector<std::string> names;
  const auto note = [&](const Field& field, const auto&) { names.emplace_back(field.name); };
  (each_field(objects, note), ...);
  return names;
}

/// Throws InvalidOptions for an unknown name. `sort` is what was asked for, such as "option".
[[noreturn]] void refuse_field(std::string_view sort, std::string_view name,
                               const std::vector<std::string>& known);

/// Sets the option of this name, in whichever of the structs has it.
template <Listed... Options>
void set_option(std::string_view name, std::string_view text, Options&... options) {
  const auto set = [&](auto& value) { parse_named(name, text, value); };
  if (!(with_field(options, name, set) || ...)) {
    refuse_field("option", name, field_names(options...));
  }
}

[[noreturn]] void refuse_change(std::string_view name, std::string_view saved,
                                std::string_view wanted);

/// Throws InvalidOptions for the first option that differs and is not adjustable. `name_of` turns
/// its Field into the name that the error shows.
template <Listed Options, class NameOf>
void require_same_fields(const Options& saved, const Options& wanted, const NameOf& name_of) {
  each_field(saved, [&](const Field& field, const auto& before) {
    with_field(wanted, field.name, [&](const auto& now) {
      if (field.adjustable || value_text(before) == value_text(now)) return;
      refuse_change(name_of(field), value_text(before), value_text(now));
    });
  });
}

}  // namespace pairstream
