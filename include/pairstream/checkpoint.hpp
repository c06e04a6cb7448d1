#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "pairstream/version.hpp"

namespace pairstream {

/// What `save()` returns and `load()` takes. docs/state-format.md gives the layout.
using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

/// The version that this build writes, and the newest that it reads.
inline constexpr std::uint32_t format_version = 2;

/// The kind of object that a checkpoint holds, such as "ranker". Reads only the header. Throws
/// InvalidState if the bytes are not a checkpoint, are truncated or have a newer format.
[[nodiscard]] std::string checkpoint_kind(ByteView bytes);

}  // namespace pairstream
