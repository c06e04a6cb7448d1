#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "pairstream/checkpoint_file.hpp"
#include "pairstream/errors.hpp"

namespace pairstream::cli {

/// Returns `load(checkpoint)`. If that refuses the checkpoint or an option that conflicts with it,
/// the error gains the file's name and counts as bad state.
template <class Load>
auto load_state(const std::string& path, Load load) {
  try {
    return load(read_checkpoint(path));
  } catch (const InvalidState& error) {
    throw InvalidState(path + ": " + error.what());
  } catch (const InvalidOptions& error) {
    throw InvalidState(path + ": " + error.what());
  }
}

/// Likewise, or nothing if there is no such file yet. Take the file's lock first.
template <class Load>
auto resume_state(const std::string& path, Load load) {
  return std::filesystem::exists(path) ? std::optional(load_state(path, load)) : std::nullopt;
}

}  // namespace pairstream::cli
