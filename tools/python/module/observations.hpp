#pragma once

#include <boost/container/small_vector.hpp>
#include <span>

#include "pairstream/observation.hpp"
#include "values.hpp"

namespace pairstream::python {

/// The keywords of Stream.update. Each is None, one value, or one for each row.
struct RowKeywords {
  nb::handle outcome = Py_None;
  nb::handle key = Py_None;
  nb::handle time = Py_None;
  nb::handle clock = Py_None;
  nb::handle sequence = Py_None;
  nb::handle id = Py_None;
  nb::handle status = Py_None;
  nb::handle censored = Py_None;
  nb::handle reset_baseline = Py_None;
  nb::handle outputs = Py_None;  ///< The names of more outputs of a batch.

  /// Whether there is nothing but the outcome.
  [[nodiscard]] bool plain() const;
};

/// Keywords in which any name of a column of the rows is replaced by that column's values.
class ColumnKeywords : public RowKeywords {
 public:
  /// A name in `sensors` is not looked up in a dict, since a key may equal a sensor's name.
  ColumnKeywords(const RowKeywords& given, nb::handle rows, nb::handle sensors);

 private:
  boost::container::small_vector<nb::object, 4> columns_;
};

/// Writes labels into observations, and keeps alive the texts that those then borrow.
class Labelling {
 public:
  Labelling(std::span<Observation> rows, const RowKeywords& labels,
            std::span<const std::string> levels = {});

 private:
  template <class Set>
  void texts(nb::handle given, const char* name, const Set& set);
  template <class Set>
  void numbers(nb::handle given, const char* name, const Set& set);
  void sequences(nb::handle given);

  std::span<Observation> rows_;
  boost::container::small_vector<nb::object, 4> texts_;
};

}  // namespace pairstream::python
