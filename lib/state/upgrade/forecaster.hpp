#pragma once

#include "state/field_map.hpp"

namespace pairstream::state {

/// From format 1, with its options flattened. Cycles, corrections and glitch guards start empty.
void upgrade_forecaster(FieldMap& fields);

}  // namespace pairstream::state
