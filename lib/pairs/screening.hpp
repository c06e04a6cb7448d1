#pragma once

#include "features/scaler.hpp"
#include "pairs/pair_set.hpp"

// A pair model's cost is cubic in its features, so on wide rows it cannot keep every linear one.
namespace pairstream::pairs {

/// At most `room` blends for a SupportBasis, or none if the linear features are no more than that.
///
/// They are the single columns that tell most about the outcomes, alone or in a product with
/// another. The last is a weighted sum of all the others, if the sample shows that that tells too.
[[nodiscard]] simd::Matrix choose_blends(const Scaler& scaler, const Examples& examples, Form form,
                                         const Loss& loss, std::size_t room);

}  // namespace pairstream::pairs
