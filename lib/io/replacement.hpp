#pragma once

#include <filesystem>
#include <functional>

#include "io/descriptor.hpp"

namespace pairstream::io {

/// replace_file, with the contents that `fill` writes to the new file.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(const Descriptor&)>& fill);

}  // namespace pairstream::io
