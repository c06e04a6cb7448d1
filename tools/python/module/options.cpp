#include "options.hpp"

#include <fmt/format.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "pairstream/errors.hpp"

namespace pairstream::python {
namespace {

[[noreturn]] void refuse_option(nb::handle value, const char* name, std::string_view rule) {
  throw InvalidOptions(fmt::format("{} is {} but must be {}", name, nb::repr(value).c_str(), rule));
}

template <class T>
T option_as(nb::handle value, const char* name, std::string_view rule) {
  T result{};
  if (!nb::try_cast(value, result)) refuse_option(value, name, rule);
  return result;
}

std::string word_of(nb::handle value, const char* name) {
  return option_as<std::string>(value, name, "a str");
}

std::string_view kernel_word(KernelShape shape) {
  return shape == KernelShape::gaussian ? "gaussian" : "laplacian";
}

}  // namespace

void read_option(nb::handle value, const char* name, bool& field) {
  const auto number = plain_number(value);
  if (number != 0 && number != 1) refuse_option(value, name, "True or False");
  field = number == 1;
}

void read_option(nb::handle value, const char* name, std::uint64_t& field) {
  field = option_as<std::uint64_t>(value, name, "an int that is not negative");
}

void read_option(nb::handle value, const char* name, double& field) {
  field = option_as<double>(value, name, "a number");
}

void read_option(nb::handle value, const char* name, std::string& field) {
  field = word_of(value, name);
}

void read_option(nb::handle value, const char* name, Scaling& field) {
  constexpr std::string_view rule = "(centres, scales), each with a number for every column";
  auto lists = option_as<std::vector<std::vector<double>>>(value, name, rule);
  if (lists.size() != 2) refuse_option(value, name, rule);
  field = {std::move(lists[0]), std::move(lists[1])};
}

void read_option(nb::handle value, const char* name, Loss& field) {
  field = Loss::named(word_of(value, name));
}

void read_option(nb::handle value, const char* name, RegressionLoss& field) {
  field = regression_loss(word_of(value, name));
}

void read_option(nb::handle value, const char* name, KernelShape& field) {
  field =
      choice_of<InvalidOptions>(word_of(value, name), KernelShape::laplacian, name, kernel_word);
}

void read_option(nb::handle value, const char* name, PairForm& field) {
  field = pair_form(word_of(value, name));
}

void read_option(nb::handle value, const char* name, Learning& field) {
  field = choice_of<InvalidOptions>(word_of(value, name), Learning::none, name,
                                    [](Learning learning) { return pairstream::name(learning); });
}

void read_option(nb::handle value, const char* name, ChangeKind& field) {
  field = change_kind(word_of(value, name));
}

nb::object shown(const Scaling& field) { return nb::make_tuple(field.centre, field.scale); }
nb::object shown(const Loss& field) { return to_str(field->name()); }
nb::object shown(RegressionLoss field) { return to_str(name(field)); }
nb::object shown(KernelShape field) { return to_str(kernel_word(field)); }
nb::object shown(PairForm field) { return to_str(name(field)); }
nb::object shown(Learning field) { return to_str(name(field)); }

void refuse_unknown(const nb::dict& given, const std::vector<std::string_view>& known) {
  for (const auto [keyword, value] : given) {
    if (std::ranges::find(known, utf8_of(keyword, "an option's name")) != known.end()) continue;
    throw InvalidOptions(fmt::format("there is no option {}; the options are {}",
                                     nb::repr(keyword).c_str(), fmt::join(known, ", ")));
  }
}

}  // namespace pairstream::python
