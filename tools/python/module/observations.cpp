#include "observations.hpp"

#include <cmath>

#include "core/checks.hpp"
#include "pairstream/shaper.hpp"

namespace pairstream::python {
namespace {

Status status_of(std::string_view word) {
  if (const auto status = status_named(word)) return *status;
  throw InvalidInput("status is '" + std::string(word) +
                     "' but must be one of running, stopped, failed, removed, ok, 0, 1");
}

/// A fast check for the common case of rows without names.
bool has_no_names(nb::handle rows) {
  if (PyList_CheckExact(rows.ptr()) || PyTuple_CheckExact(rows.ptr())) {
    return PySequence_Fast_GET_SIZE(rows.ptr()) == 0 ||
           plain_number(PySequence_Fast_GET_ITEM(rows.ptr(), 0));
  }
  return plain_number(rows) || Array::view_of(rows, 1) || Array::view_of(rows, 2);
}

bool is_true(double flag) { return flag != 0 && !std::isnan(flag); }

}  // namespace

bool RowKeywords::plain() const {
  return std::ranges::all_of(
      std::array{key, time, clock, sequence, id, status, censored, reset_baseline},
      &nb::handle::is_none);
}

ColumnKeywords::ColumnKeywords(const RowKeywords& given, nb::handle rows, nb::handle sensors)
    : RowKeywords(given) {
  const bool is_dict = PyDict_CheckExact(rows.ptr());
  if (plain() || rows.is_none() || (!is_dict && has_no_names(rows))) return;
  for (nb::handle* keyword : {&key, &time, &clock, &sequence, &id, &status}) {
    const bool is_text = PyUnicode_Check(keyword->ptr());
    if (is_text && keyword == &status && status_named(utf8_of(status, "status"))) continue;
    if (is_text && is_dict) {
      PyObject* cell = PyDict_GetItem(rows.ptr(), keyword->ptr());
      if (cell == nullptr || PySequence_Contains(sensors.ptr(), keyword->ptr()) == 1) continue;
      *keyword = columns_.emplace_back(nb::borrow(cell));
    } else if (is_text || PyList_Check(keyword->ptr()) || PyTuple_Check(keyword->ptr())) {
      *keyword = columns_.emplace_back(converter("label")(rows, *keyword, "a key"));
    }
  }
}

template <class Set>
void Labelling::texts(nb::handle given, const char* name, const Set& set) {
  if (given.is_none()) return;
  if (PyUnicode_Check(given.ptr()) || PyLong_CheckExact(given.ptr())) {
    const std::string_view text = utf8_of(texts_.emplace_back(text_of(given, name)), name);
    for (Observation& row : rows_) set(row, text);
    return;
  }
  const nb::tuple list(texts_.emplace_back(converter("texts")(given, name, rows_.size())));
  check_count(name, list.size(), rows_.size());
  for (std::size_t i = 0; i < rows_.size(); ++i) set(rows_[i], utf8_of(list[i], name));
}

template <class Set>
void Labelling::numbers(nb::handle given, const char* name, const Set& set) {
  if (given.is_none()) return;
  if (const auto number = plain_number(given)) {
    for (Observation& row : rows_) set(row, *number);
    return;
  }
  const Array list = numbers_of(given, name);
  check_count(name, list.values().size(), rows_.size());
  for (std::size_t i = 0; i < rows_.size(); ++i) set(rows_[i], list.values()[i]);
}

void Labelling::sequences(nb::handle given) {
  if (given.is_none()) return;
  if (std::int64_t counter = 0; rows_.size() == 1 && nb::try_cast(given, counter, false)) {
    rows_.front().sequence = counter;
    return;
  }
  const nb::tuple list(converter("counters")(given));
  check_count("sequence", list.size(), rows_.size());
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (!list[i].is_none()) rows_[i].sequence = nb::cast<std::int64_t>(list[i]);
  }
}

Labelling::Labelling(std::span<Observation> rows, const RowKeywords& labels,
                     std::span<const std::string> levels)
    : rows_(rows) {
  if (levels.empty()) {
    numbers(labels.outcome, "outcome", [](auto& row, double value) { row.outcome.value = value; });
  } else {
    texts(labels.outcome, "outcome",
          [&](auto& row, auto word) { row.outcome = level_of(word, levels); });
  }
  if (labels.plain()) return;
  texts(labels.key, "key", [](Observation& row, std::string_view text) {
    if (text.empty()) throw InvalidInput("a row's key is missing or empty; every row needs one");
    row.key = text;
  });
  texts(labels.time, "time", [](auto& row, std::string_view text) { row.time = text; });
  texts(labels.id, "id", [](auto& row, std::string_view text) { row.id = text; });
  texts(labels.status, "status", [](auto& row, auto text) { row.status = status_of(text); });
  const auto set_clock = [](Observation& row, double value) { row.clock = value; };
  if (!labels.clock.is_none()) {
    numbers(labels.clock, "clock", set_clock);
  } else if (plain_number(labels.time)) {
    numbers(labels.time, "time", set_clock);
  } else if (!PyUnicode_Check(labels.time.ptr())) {
    numbers(converter("clock_of")(labels.time), "time", set_clock);
  }
  sequences(labels.sequence);
  numbers(labels.censored, "censored",
          [](Observation& row, double flag) { row.outcome.censored = is_true(flag); });
  numbers(labels.reset_baseline, "reset_baseline",
          [](Observation& row, double flag) { row.reset_baseline = is_true(flag); });
}

}  // namespace pairstream::python
