#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>

#include "typed.hpp"

namespace pairstream::python {

/// A NumPy array of float64 in C order. Its values may be used without the GIL.
class Array {
 public:
  /// Holds no array, and no values.
  Array() = default;
  /// A new array, whose values are yet to be written.
  explicit Array(std::initializer_list<std::size_t> shape);
  [[nodiscard]] static Array copy_of(std::span<const double> values);
  /// The object itself, with no copy, if it is such an array with this many axes.
  [[nodiscard]] static std::optional<Array> view_of(nb::handle object, int axes);
  /// The same for a result of pairstream._convert, which always is one.
  [[nodiscard]] static Array converted(nb::handle object, int axes);

  [[nodiscard]] std::span<double> values() const { return values_; }
  /// The length of the last axis.
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] Floats object() const { return object_; }

 private:
  explicit Array(nb::object array);

  nb::object object_;
  std::span<double> values_;
  std::size_t width_ = 0;
};

void import_numpy();
/// Empty unless the object is a NumPy array.
[[nodiscard]] std::optional<int> axes_of(nb::handle object) noexcept;
/// The value of a real Python or NumPy scalar, or NaN for None. Empty for anything else.
[[nodiscard]] std::optional<double> plain_number(nb::handle object);

}  // namespace pairstream::python
