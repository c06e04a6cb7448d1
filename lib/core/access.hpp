#pragma once

#include <utility>

#include "pairstream/detail/box.hpp"

namespace pairstream::detail {

/// The one friend of each public class. It gives the library access to the private members.
struct Access {
  [[nodiscard]] static auto& impl(auto& object) { return object.impl_; }

  template <class T, class... Arguments>
  [[nodiscard]] static T make(Arguments&&... arguments) {
    return T(std::forward<Arguments>(arguments)...);
  }
};

}  // namespace pairstream::detail
