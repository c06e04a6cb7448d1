// Preloaded into a process, this holds pairstream to AVX2 there, whichever interface is in use.
#include <hwy/targets.h>

namespace {

// Highway gives better targets lower bits.
[[gnu::constructor]] void hold_to_avx2() { hwy::DisableTargets(HWY_AVX2 - 1); }

}  // namespace
