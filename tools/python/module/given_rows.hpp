#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "row_words.hpp"
#include "streams.hpp"

namespace pairstream::python {

/// A batch for a stream: the readings of its sensors, and the words of its categories.
class GivenRows {
 public:
  GivenRows(const HeldStream& stream, nb::handle given)
      : source_(Array::view_of(given, 2) ? nb::borrow(given) : converter("table")(given)),
        words_(source_, stream.categories) {
    if (stream.columns.dimension() > 0 || stream.categories.empty()) {
      numbers_ = stream.columns.rows(source_);
    }
  }

  /// What was given, in a form that can be read again.
  [[nodiscard]] nb::handle source() const { return source_; }
  [[nodiscard]] std::size_t size() const { return numbers_ ? numbers_->size() : words_.rows(); }
  [[nodiscard]] Observation operator[](std::size_t i) const {
    return {.readings = numbers_ ? (*numbers_)[i] : Row(), .words = words_[i]};
  }

  /// Calls `use` on the rows with a number for each of the stream's columns, if it has any.
  void as_columns(const Stream& stream, const auto& use) const {
    if (numbers_ && stream.schema().categories.empty()) {
      use(Rows(*numbers_));
      return;
    }
    std::vector<double> table;
    for (std::size_t i = 0; i < size(); ++i) {
      const Observation row = (*this)[i];
      const std::vector<double> encoded = stream.encoded(row.readings, row.words);
      table.insert(table.end(), encoded.begin(), encoded.end());
    }
    if (stream.dimension() == 0)
      throw InvalidInput("the stream has had no row, so it has no columns");
    use(Rows(table, stream.dimension()));
  }

  /// Adds a column to the stream for each word in these rows.
  void teach_words(Stream& stream) const {
    if (words_.rows() == 0) return;
    Shaper shaper(stream.schema().columns, stream.options().shape);
    for (std::size_t i = 0; i < size(); ++i) std::ignore = shaper.encode((*this)[i], words_[i]);
    stream.change_columns(shaper.columns());
  }

 private:
  nb::object source_;
  RowWords words_;
  std::optional<RowTable> numbers_;
};

}  // namespace pairstream::python
