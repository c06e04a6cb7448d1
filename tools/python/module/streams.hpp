#pragma once

#include "verbs.hpp"

namespace pairstream::python {

struct HeldStream : Held<Stream> {
  template <class Kind>
  explicit HeldStream(const Kind& stream)
      : Held(stream, Columns(stream.schema().columns)),
        is_fleet(stream.fleet_options().has_value()) {}

  bool is_fleet;
};

using StreamClass = nb::class_<HeldStream>;

void def_stream_rows(nb::module_& module, StreamClass& cls);

}  // namespace pairstream::python
