#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>

// Each options, summary, event and step type has one list of its fields, in this folder:
//
//     void each_field(Is<SomeOptions> auto& options, auto&& visit) {
//       visit({"budget", "Most rows in the support set", Topic::model}, options.budget);
//     }
//
// Checkpoints, JSON, the check of options on a resume, command-line flags, and C and Python
// keywords are all generated from that list. An enumeration lists its names in `words_for(Enum)`.
namespace pairstream {

/// The heading under which the command line lists an option.
enum class Topic { none, general, model, learning, monitoring, fleet, solver, shape };

struct Field {
  const char* name;
  const char* help = "";
  Topic topic = Topic::none;   ///< With none, the option gets no flag.
  const char* flag = nullptr;  ///< If it is not the name with dashes.
  bool adjustable = false;     ///< The option may change when a checkpoint is resumed.
  bool sparse = false;         ///< JSON leaves the field out while it is empty.
};

/// `Struct`, const or not.
template <class T, class Struct>
concept Is = std::same_as<std::remove_const_t<T>, Struct>;

struct IgnoreField {
  void operator()(const Field& /*field*/, const auto& /*value*/) const {}
};

template <class T>
concept Listed = requires(T& object) { each_field(object, IgnoreField()); };

template <class T>
concept Worded = std::is_enum_v<T> && requires(T choice) { words_for(choice); };

template <Worded Enum>
[[nodiscard]] std::string_view word_of(Enum choice) {
  return words_for(choice).at(static_cast<std::size_t>(choice));
}

/// Calls `use` on the field of this name. Returns whether there is one.
template <Listed T, class Use>
bool with_field(T& object, std::string_view name, const Use& use) {
  bool found = false;
  each_field(object, [&](const Field& field, auto& value) {
    if (field.name != name) return;
    found = true;
    use(value);
  });
  return found;
}

/// A `To` with those fields of `from` that have the same name and type.
template <Listed To, Listed From>
[[nodiscard]] To shared_fields(const From& from) {
  To to;
  each_field(from, [&]<class T>(const Field& field, const T& value) {
    with_field(to, field.name, [&]<class Same>(Same& same) {
      if constexpr (std::same_as<Same, T>) same = value;
    });
  });
  return to;
}

}  // namespace pairstream
