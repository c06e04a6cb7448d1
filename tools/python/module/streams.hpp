#pragma once

#include "verbs.hpp"

namespace pairstream::python {

struct HeldStream : Held<Stream> {
  template <class Kind>
  explicit HeldStream(const Kind& stream)
      : Held(stream, Columns(stream.sensors())),
        is_fleet(stream.fleet_options().has_value()),
        categories(stream.options().shape.categories),
        levels(stream.options().shape.levels) {}

  void check_key(nb::handle key) const {
    if (is_fleet == !key.is_none()) return;
    throw InvalidInput(is_fleet ? "a Fleet needs each row's key; pass key="
                                : "a Pipeline is one stream and takes no key; use a Fleet");
  }

  /// A fleet does its own locking, so its keys can run in parallel under the shared lock. One with
  /// categories takes the exclusive lock, because a new word changes the columns.
  template <class Use>
  auto change(const Use& use) {
    return is_fleet && categories.empty() ? share(use) : write(use);
  }

  template <class Use>
  auto change_batch(const Use& use) {
    return is_fleet && categories.empty() ? share_batch(use) : write_batch(use);
  }

  bool is_fleet;
  std::vector<std::string> categories;
  std::vector<std::string> levels;
};

using StreamClass = nb::class_<HeldStream>;

void def_stream_rows(nb::module_& module, StreamClass& cls);
void def_stream_tags(StreamClass& cls);

}  // namespace pairstream::python
