#include "columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pairstream/errors.hpp"

namespace pairstream::python {
namespace {

bool is_list_or_tuple(nb::handle value) {
  return PyList_CheckExact(value.ptr()) || PyTuple_CheckExact(value.ptr());
}

/// The item, or null past the end. The length is read each time, since a list may change.
PyObject* item_at(nb::handle items, Py_ssize_t index) {
  if (index >= PySequence_Fast_GET_SIZE(items.ptr())) return nullptr;
  return PySequence_Fast_GET_ITEM(items.ptr(), index);
}

nb::object names_to_python(const std::vector<std::string>& names) {
  nb::list list;
  for (const std::string& name : names) list.append(to_str(name));
  return converter("interned")(list);
}

}  // namespace

bool is_single(nb::handle value) noexcept {
  if (PyDict_CheckExact(value.ptr()) || PyFloat_CheckExact(value.ptr()) || value.is_none()) {
    return true;
  }
  if (const auto axes = axes_of(value)) return *axes < 2;
  if (is_list_or_tuple(value)) {
    PyObject* first = item_at(value, 0);
    if (first == nullptr || PyFloat_Check(first) || PyLong_Check(first)) return true;
  }
  try {
    return !nb::cast<bool>(converter("is_batch")(value));
  } catch (const std::exception&) {
    return true;  // Parsing it as a row will raise a precise error.
  } catch (...) {
    await_exit();
  }
}

Columns::Columns(nb::handle columns) {
  const nb::object shape = converter("columns")(columns);
  names_ = shape[0];
  dimension_ = nb::cast<std::size_t>(shape[1]);
}

Columns::Columns(const std::vector<std::string>& names)
    : names_(names_to_python(names)), dimension_(names.size()) {}

Columns::Columns(nb::handle names, std::size_t dimension) : dimension_(dimension) {
  if (names.is_none()) return;
  *this = Columns(names);
  if (dimension_ == dimension) return;
  throw InvalidInput(
      fmt::format("{} columns are named but the checkpoint has {}", dimension_, dimension));
}

Columns Columns::of_rows(nb::handle rows, nb::handle given) {
  return given.is_none() ? Columns(converter("columns_of")(rows)) : Columns(given);
}

bool Columns::gather(nb::handle row, Readings& readings) const {
  const bool by_name = PyDict_CheckExact(row.ptr()) && !names_.is_none();
  if (!by_name && !is_list_or_tuple(row)) {
    const auto number = row.is_none() ? std::nullopt : plain_number(row);
    if (number) readings.gathered_.push_back(*number);
    return number.has_value();
  }
  const nb::object items = by_name ? names_ : nb::borrow(row);
  for (Py_ssize_t j = 0; PyObject* item = item_at(items, j); ++j) {
    PyObject* value = by_name ? PyDict_GetItem(row.ptr(), item) : item;
    const auto number = value == nullptr ? std::nullopt : plain_number(value);
    if (!number) return false;
    readings.gathered_.push_back(*number);
  }
  return !readings.gathered_.empty();
}

Readings Columns::row(nb::handle row) const {
  Readings readings;
  if (auto array = Array::view_of(row, 1); array && array->width() > 0) {
    readings.array_ = *std::move(array);
  } else if (!gather(row, readings)) {
    readings.gathered_.clear();
    readings.array_ = Array::converted(converter("row")(row, names_, dimension_), 1);
  }
  return readings;
}

RowTable Columns::rows(nb::handle rows) const {
  if (auto array = Array::view_of(rows, 2); array && array->width() == dimension_) {
    return RowTable(*std::move(array));
  }
  return RowTable(Array::converted(converter("rows")(rows, names_, dimension_), 2));
}

Schema Columns::schema() const {
  if (names_.is_none()) return dimension_ == 0 ? Schema() : Schema::numbered(dimension_);
  Schema schema;
  for (const nb::handle name : names_) schema.columns.emplace_back(utf8_of(name, "a column"));
  return schema;
}

std::vector<std::optional<std::size_t>> Columns::positions_of(const Columns& wanted) const {
  if (names_.is_none() || wanted.names_.is_none()) {
    throw InvalidInput("change_columns matches by name, so the old and new columns need names");
  }
  const std::vector<std::string> old = schema().columns;
  std::vector<std::optional<std::size_t>> positions;
  for (const std::string& name : wanted.schema().columns) {
    const std::size_t position = std::ranges::find(old, name) - old.begin();
    positions.push_back(position < old.size() ? std::optional(position) : std::nullopt);
  }
  return positions;
}

void require_same_names(const Columns& own, const Columns& other) {
  if (own.names().is_none() || other.names().is_none() || own.names().equal(other.names())) return;
  throw InvalidInput(fmt::format("the columns differ: {} here, but {} in the other",
                                 nb::repr(own.names()).c_str(), nb::repr(other.names()).c_str()));
}

}  // namespace pairstream::python
