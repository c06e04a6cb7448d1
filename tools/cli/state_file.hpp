#pragma once

#include <string>
#include <string_view>

#include "pairstream/errors.hpp"

namespace pairstream::cli {

/// Returns `load()`. If that refuses a checkpoint or an option that conflicts with it, the error
/// gains the file's name and counts as bad state.
template <class Load>
auto from_state_file(std::string_view path, Load load) {
  const auto named = [&](const Error& error) {
    return InvalidState(std::string(path) + ": " + error.what());
  };
  try {
    return load();
  } catch (const InvalidState& error) {
    throw named(error);
  } catch (const InvalidOptions& error) {
    throw named(error);
  }
}

}  // namespace pairstream::cli
