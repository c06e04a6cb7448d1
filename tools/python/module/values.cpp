#include "values.hpp"

#include <unistd.h>

#include "pairstream/errors.hpp"

namespace pairstream::python {

void await_exit() {
  while (true) pause();
}

nb::object converter(const char* function) {
  return nb::module_::import_("pairstream._convert").attr(function);
}

nb::object result_type(const char* name) {
  return nb::module_::import_("pairstream.types").attr(name);
}

double number_of(nb::handle value, const char* name) {
  if (const auto number = plain_number(value)) return *number;
  return nb::cast<double>(converter("number")(value, name));
}

Array numbers_of(nb::handle values, const char* name) {
  if (values.is_none()) return {};
  if (auto array = Array::view_of(values, 1)) return *std::move(array);
  return Array::converted(converter("numbers")(values, name), 1);
}

nb::object text_of(nb::handle value, const char* name) {
  if (PyUnicode_Check(value.ptr())) return nb::borrow(value);
  if (PyLong_CheckExact(value.ptr())) return nb::str(value);
  return converter("text")(value, name);
}

Text::Text(nb::handle value, const char* name) {
  if (value.is_none()) return;
  owner_ = text_of(value, name);
  view_ = utf8_of(owner_, name);
}

std::string_view utf8_of(nb::handle text, const char* name) {
  Py_ssize_t size = 0;
  if (const char* data = PyUnicode_AsUTF8AndSize(text.ptr(), &size)) {
    return {data, static_cast<std::size_t>(size)};
  }
  PyErr_Clear();
  throw InvalidInput(std::string(name) + " is " + nb::repr(text).c_str() + ", which is not text");
}

nb::str to_str(std::string_view text) {
  PyObject* result = PyUnicode_DecodeUTF8(text.data(), text.size(), "replace");
  if (result == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(result);
}

nb::bytes bytes_of(nb::handle value) {
  if (PyObject_CheckBuffer(value.ptr()) != 0) return nb::bytes(value);
  throw InvalidState(std::string("a checkpoint is bytes, not ") + nb::inst_name(value).c_str() +
                     "; pairstream.load reads a file");
}

ByteView view_of(const nb::bytes& bytes) {
  return {static_cast<const std::byte*>(bytes.data()), bytes.size()};
}

nb::bytes to_bytes(const Bytes& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

nb::object parse_json(const std::string& text) { return converter("parse_json")(to_str(text)); }

nb::object parse_json(const JsonLines& lines) {
  if (lines.empty()) return nb::list();
  std::string list;
  for (const std::string& line : lines) list.append(list.empty() ? "[" : ",").append(line);
  return parse_json(list + ']');
}

}  // namespace pairstream::python
