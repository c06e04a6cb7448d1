#pragma once

#include <string>
#include <vector>

#include "option_fields.hpp"
#include "values.hpp"

// Keyword arguments to and from the library's option structs, which hold every default and rule.
namespace pairstream::python {

void read_option(nb::handle value, const char* name, bool& field);
void read_option(nb::handle value, const char* name, std::uint64_t& field);
void read_option(nb::handle value, const char* name, double& field);
void read_option(nb::handle value, const char* name, std::string& field);
void read_option(nb::handle value, const char* name, Scaling& field);
void read_option(nb::handle value, const char* name, Loss& field);
void read_option(nb::handle value, const char* name, RegressionLoss& field);
void read_option(nb::handle value, const char* name, KernelShape& field);
void read_option(nb::handle value, const char* name, PairForm& field);
void read_option(nb::handle value, const char* name, Learning& field);
void read_option(nb::handle value, const char* name, ChangeKind& field);

template <class T>
void read_option(nb::handle value, const char* name, std::optional<T>& field) {
  if (value.is_none()) {
    field.reset();
  } else {
    read_option(value, name, field.emplace());
  }
}

nb::object shown(const Scaling& field);
nb::object shown(const Loss& field);
nb::object shown(RegressionLoss field);
nb::object shown(KernelShape field);
nb::object shown(PairForm field);
nb::object shown(Learning field);

template <class T>
  requires std::is_arithmetic_v<T>
nb::object shown(T field) {
  return nb::cast(field);
}

template <class T>
nb::object shown(const std::optional<T>& field) {
  return field ? shown(*field) : nb::none();
}

/// Throws InvalidOptions, listing `known`, if any keyword is not among them.
void refuse_unknown(const nb::dict& given, const std::vector<std::string_view>& known);

/// Sets the fields that `given` names, in any of the structs.
template <class... Options>
void read_options(const nb::dict& given, Options&... options) {
  std::vector<std::string_view> known;
  const auto read = [&](const char* name, auto& field) {
    known.emplace_back(name);
    if (given.contains(name)) read_option(given[name], name, field);
  };
  (visit_fields(read, options), ...);
  refuse_unknown(given, known);
}

template <class Options>
Options options_from(const nb::dict& given) {
  Options options;
  read_options(given, options);
  return options;
}

/// The keywords that would build these options again.
template <class... Options>
Record options_record(Options... options) {
  nb::dict result;
  const auto show = [&](const char* name, const auto& field) { result[name] = shown(field); };
  (visit_fields(show, options), ...);
  return {result};
}

}  // namespace pairstream::python
