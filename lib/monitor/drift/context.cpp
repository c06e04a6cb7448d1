#include "monitor/drift/context.hpp"

namespace pairstream::drift {

multiscale::Learning Context::learning(std::size_t rows) const {
  constexpr float peak_memory_rows = 1e6;
  constexpr float most_windows = 65536;  // Also keeps a float's running mean from stalling.
  // Known-good rows go straight into the trusted reference, without clipping.
  return {.settled_freedom = known_good ? 2 * most_windows : constants->settled_freedom * caution,
          .clip = constants->clip_sigmas,
          .peak_fading = static_cast<float>(rows) / peak_memory_rows,
          .most_windows = most_windows};
}

multiscale::Strictness Context::strictness(float extra) const {
  return {.surprise = surprise + extra,
          .surprise_per_log_length = constants->surprise_per_log_length,
          .tail_weight = caution * constants->tail_weight,
          .dispersion = constants->dispersion,
          .burst_length = caution * constants->burst_length};
}

}  // namespace pairstream::drift
