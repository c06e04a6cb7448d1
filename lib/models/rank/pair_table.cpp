#include "models/rank/pair_table.hpp"

#include <algorithm>
#include <array>

namespace pairstream {

void PairTable::clear_derivatives() {
  std::ranges::fill(rows_.slope, 0.F);
  std::ranges::fill(rows_.curvature, 0.F);
}

simd::PairSums PairTable::pair_under(const Loss& loss, const simd::PairRun& run) {
  alignas(64) std::array<std::array<double, max_partners>, 4> scratch;
  const simd::PairTerms terms{scratch[0].data(), scratch[1].data(), scratch[2].data(),
                              scratch[3].data()};
  simd::pair_gaps(rows_, run, terms);
  loss->step_derivatives({terms.u, run.count}, {terms.t, run.count}, {terms.slope, run.count},
                         {terms.curvature, run.count});
  return simd::sum_pairs(rows_, run, terms);
}

}  // namespace pairstream
