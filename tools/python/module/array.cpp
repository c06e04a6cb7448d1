#include "array.hpp"

// NumPy's own interface reads an array in a few nanoseconds, where the buffer protocol and DLPack
// would cost as much as scoring the row. Only this file uses it.
#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>
#include <numpy/arrayscalars.h>

#include <algorithm>
#include <stdexcept>

#include "pairstream/rows.hpp"

namespace pairstream::python {
namespace {

PyArrayObject* as_array(nb::handle object) {
  return reinterpret_cast<PyArrayObject*>(object.ptr());
}

nb::object new_array(std::initializer_list<std::size_t> shape) {
  const auto* lengths = reinterpret_cast<const npy_intp*>(shape.begin());
  PyObject* array = PyArray_SimpleNew(static_cast<int>(shape.size()), lengths, NPY_DOUBLE);
  if (array == nullptr) throw nb::python_error();
  return nb::steal(array);
}

bool is_real_scalar(PyObject* object) {
  if (PyFloat_Check(object) || PyLong_Check(object)) return true;
  // To NumPy a duration is an integer, in a unit of its own.
  return (PyArray_IsScalar(object, Integer) && !PyArray_IsScalar(object, Timedelta)) ||
         PyArray_IsScalar(object, Floating) || PyArray_IsScalar(object, Bool);
}

}  // namespace

Array::Array(nb::object array) : object_(std::move(array)) {
  PyArrayObject* raw = as_array(object_);
  const std::span<const npy_intp> shape(PyArray_DIMS(raw), PyArray_NDIM(raw));
  std::size_t size = 1;
  for (const npy_intp length : shape) size *= length;
  values_ = {static_cast<double*>(PyArray_DATA(raw)), size};
  width_ = shape.back();
}

Array::Array(std::initializer_list<std::size_t> shape) : Array(new_array(shape)) {}

Array Array::copy_of(std::span<const double> values) {
  Array copy({values.size()});
  std::ranges::copy(values, copy.values_.begin());
  return copy;
}

std::optional<Array> Array::view_of(nb::handle object, int axes) {
  if (!PyArray_CheckExact(object.ptr())) return std::nullopt;
  PyArrayObject* array = as_array(object);
  const bool is_packed = PyArray_ISCARRAY_RO(array);
  if (PyArray_NDIM(array) != axes || PyArray_TYPE(array) != NPY_DOUBLE || !is_packed) return {};
  return Array(nb::borrow(object));
}

Array Array::converted(nb::handle object, int axes) {
  if (auto array = view_of(object, axes)) return *std::move(array);
  throw std::logic_error("pairstream._convert gave an array of the wrong form");
}

void import_numpy() {
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
}

std::optional<int> axes_of(nb::handle object) noexcept {
  if (!PyArray_Check(object.ptr())) return std::nullopt;
  return PyArray_NDIM(as_array(object));
}

std::optional<double> plain_number(nb::handle object) {
  if (PyFloat_CheckExact(object.ptr())) return PyFloat_AS_DOUBLE(object.ptr());
  if (object.is_none()) return missing;
  if (!is_real_scalar(object.ptr())) return std::nullopt;
  const double value = PyFloat_AsDouble(object.ptr());
  if (value != -1 || PyErr_Occurred() == nullptr) return value;
  PyErr_Clear();
  return std::nullopt;
}

}  // namespace pairstream::python
