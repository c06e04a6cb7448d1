#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "pairstream/rows.hpp"
#include "pairstream/stream.hpp"
#include "values.hpp"

namespace pairstream::python {

/// One row from Python: a view of the caller's array, or values copied from another container.
class Readings {
 public:
  operator Row() const {
    return gathered_.empty() ? array_.values() : Row(gathered_.data(), gathered_.size());
  }

 private:
  friend class Columns;
  /// Rows up to this wide are gathered with no allocation.
  static constexpr std::size_t usual_width = 64;

  Array array_;
  boost::container::small_vector<double, usual_width> gathered_;
};

/// Rows from Python, in the same way.
class RowTable {
 public:
  explicit RowTable(Array array)
      : array_(std::move(array)), rows_(array_.values(), array_.width()) {}

  operator Rows() const { return rows_; }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] Row operator[](std::size_t index) const { return rows_[index]; }

 private:
  Array array_;
  Rows rows_;
};

/// The columns of a model: how many, and their names if it has any. It reads rows by those names.
class Columns {
 public:
  /// For a class that takes no rows.
  Columns() = default;
  /// From a count or a list of names.
  explicit Columns(nb::handle columns);
  explicit Columns(const std::vector<std::string>& names);
  /// For a loaded model. `names` is None, or has `dimension` of them.
  Columns(nb::handle names, std::size_t dimension);
  /// Those of a frame, or `given`, unless that is None.
  [[nodiscard]] static Columns of_rows(nb::handle rows, nb::handle given);

  [[nodiscard]] Readings row(nb::handle row) const;
  [[nodiscard]] RowTable rows(nb::handle rows) const;

  [[nodiscard]] std::size_t dimension() const { return dimension_; }
  /// A tuple, or None.
  [[nodiscard]] nb::object names() const { return names_; }
  /// With x1, x2, ... for columns that have no names.
  [[nodiscard]] Schema schema() const;
  /// The present position of each of `wanted`, or nothing for a new column.
  [[nodiscard]] std::vector<std::optional<std::size_t>> positions_of(const Columns& wanted) const;

 private:
  [[nodiscard]] bool gather(nb::handle row, Readings& readings) const;

  nb::object names_ = nb::none();
  std::size_t dimension_ = 0;
};

/// Throws InvalidInput if both have names, and those or their order differ.
void require_same_names(const Columns& own, const Columns& other);

}  // namespace pairstream::python
