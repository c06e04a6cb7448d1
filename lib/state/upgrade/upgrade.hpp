#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "state/field_map.hpp"

// Only this folder knows the older formats. It has its own copies of their names and layouts, so
// that the rest of the code is free to change.
namespace pairstream::state {

/// Converts the fields of a checkpoint of that version to the current format.
void upgrade(FieldMap& fields, std::string_view kind, std::uint32_t version);

/// Throws InvalidState, naming the field, unless the condition holds.
void require_sound(bool holds, const std::string& name);

/// What each key remembered of its sequence numbers.
void upgrade_sequences(FieldMap& fields);

}  // namespace pairstream::state
