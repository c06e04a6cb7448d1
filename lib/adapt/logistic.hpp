#pragma once

#include "pairstream/loss.hpp"

namespace pairstream {

/// Whether it is the built-in logistic loss, which has kernels of its own. It compares one pointer.
[[nodiscard]] bool is_logistic(const Loss& loss);

}  // namespace pairstream
