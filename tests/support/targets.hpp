#pragma once

#include <hwy/targets.h>

#include <cstdint>
#include <string>

namespace pairstream::testing {

/// Calls body(name) once for each instruction set that is compiled in and that this machine has.
template <class Body>
void for_each_target(Body body) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    body(std::string(hwy::TargetName(target)));
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace pairstream::testing
