#pragma once

#include "pairstream/mean_embedding.hpp"

namespace pairstream {

/// MeanEmbedding::update, for rows that simd::standardise has already scaled and made finite.
void add_standardised(MeanEmbedding& embedding, Rows z);

}  // namespace pairstream
