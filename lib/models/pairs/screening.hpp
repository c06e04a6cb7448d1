#pragma once

#include "features/scaler.hpp"
#include "models/pairs/pair_set.hpp"

// A pair model's cost is cubic in its features, so on wide rows it cannot keep every linear one.
namespace pairstream::pairs {

/// Narrows the linear features to `room`, unless they are no more than that.
///
/// It keeps those most correlated with the outcomes, alone or in a product with another. The last
/// feature is the next best, or a weighted sum of all the others if the sample shows that they
/// matter too.
[[nodiscard]] std::optional<Narrowing> screen_columns(const Scaler& scaler,
                                                      const Examples& examples, Form form,
                                                      const Loss& loss, std::size_t room);

}  // namespace pairstream::pairs
