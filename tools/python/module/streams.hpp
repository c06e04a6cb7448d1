#pragma once

#include "verbs.hpp"

namespace pairstream::python {

struct HeldStream : Held<Stream> {
  template <class Kind>
  explicit HeldStream(const Kind& stream)
      : Held(stream, Columns(stream.schema().columns)),
        is_fleet(stream.fleet_options().has_value()) {}

  /// A fleet orders its own threads, so that its keys can work in parallel.
  template <class Use>
  auto change(const Use& use) {
    return is_fleet ? share(use) : write(use);
  }

  template <class Use>
  auto change_batch(const Use& use) {
    return is_fleet ? share_batch(use) : write_batch(use);
  }

  bool is_fleet;
};

using StreamClass = nb::class_<HeldStream>;

void def_stream_rows(nb::module_& module, StreamClass& cls);

}  // namespace pairstream::python
