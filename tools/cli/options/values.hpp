#pragma once

#include <fmt/core.h>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>

#include "pairstream/pair_model.hpp"
#include "pairstream/regressor.hpp"

// The values of options, from text and back.
namespace pairstream::cli {

// Each throws InvalidOptions if `text` is not a value of its type. A count may be written "1e6".
void parse_value(const std::string& text, std::string& value);
void parse_value(const std::string& text, double& value);
[[nodiscard]] std::uint64_t parse_count(const std::string& text);
inline void parse_value(const std::string& text, Loss& value) { value = Loss::named(text); }
inline void parse_value(const std::string& text, PairForm& value) { value = pair_form(text); }
inline void parse_value(const std::string& text, RegressionLoss& value) {
  value = regression_loss(text);
}
template <std::unsigned_integral T>
  requires(sizeof(T) == sizeof(std::uint64_t))
void parse_value(const std::string& text, T& value) {
  value = parse_count(text);
}
template <class T>
void parse_value(const std::string& text, std::optional<T>& value) {
  parse_value(text, value.emplace());
}

inline std::string value_text(const Loss& loss) { return std::string(loss->name()); }
inline std::string value_text(PairForm form) { return std::string(name(form)); }
inline std::string value_text(RegressionLoss loss) { return std::string(name(loss)); }
template <class T>
std::string value_text(const T& number) {
  return fmt::format("{}", number);
}
template <class T>
std::string value_text(const std::optional<T>& value) {
  return value ? value_text(*value) : "unset";
}

}  // namespace pairstream::cli
