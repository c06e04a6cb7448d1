#include "monitor/drift/pair_watch.hpp"

#include <bit>
#include <cmath>
#include <numbers>

namespace pairstream::drift {
namespace {

constexpr std::size_t pair_reach = 32;
/// A block in which the two swung together in fewer rows says too little.
constexpr int fewest_shared_rows = 8;
/// About 0.25 in correlation, for a pair that had none.
TUNE(smallest_agreement_change, 0.16);

Strictness pair_strictness(const Context& context) {
  return {.surprise = context.pair_surprise,
          .fading = context.fading * Sides::block_rows,
          .floor = smallest_agreement_change,
          .learning = context.learning};
}

/// Sheppard's formula, exact for Gaussian swings.
double correlation_of(double agreement) { return std::sin(std::numbers::pi / 2 * agreement); }

}  // namespace

PairWatch::Signal PairWatch::update(const Sides& first, const Sides& second,
                                    const Context& context) {
  const int same = std::popcount((first.above & second.above) | (first.below & second.below));
  const int opposite = std::popcount((first.above & second.below) | (first.below & second.above));
  if (same + opposite < fewest_shared_rows) return Signal::none;
  const Strictness strictness = pair_strictness(context);
  const bool passed =
      channel_.add(static_cast<double>(same - opposite) / (same + opposite), strictness);
  if (departure_.due(channel_.blocks()) &&
      departure_.weigh(channel_.home_excess(departure_.scale(), strictness))) {
    channel_.go_home(departure_.come_back(context.row, context.false_alarm_rows));
    on_leave_ = 0;
    return Signal::recovered;
  }
  if (!passed) return Signal::none;
  const double now = channel_.mean_of({channel_.strongest(strictness).scale});
  const bool homeward = std::abs(now - channel_.home_mean()) <
                        std::abs(channel_.trusted_mean() - channel_.home_mean());
  return away() && homeward && departure_.wait(channel_.blocks()) ? Signal::none : Signal::changed;
}

Finding PairWatch::accept(const Context& context) {
  const Excess excess = channel_.strongest(pair_strictness(context));
  const Stretch stretch = channel_.changed_stretch(excess.scale);
  const Finding finding{.kind = DriftKind::relation,
                        .strength = excess.ratio,
                        .age = stretch.length() * Sides::block_rows,
                        .before = correlation_of(channel_.trusted_mean(excess.scale)),
                        .after = correlation_of(channel_.mean_of(stretch))};
  channel_.restart(!away() && on_leave_ == 0);
  if (!away() && on_leave_ == 0) departure_.leave(excess.scale);
  departure_.stop_waiting();
  return finding;
}

void PairWatch::follow_sensors(bool either_is_away) {
  if (either_is_away || away()) {
    channel_.restart(!away() && on_leave_ == 0);
  } else {
    channel_.go_home(false);
  }
  on_leave_ = either_is_away ? 1 : 0;
}

std::vector<PairWatch> pairs_to_watch(std::size_t dimension) {
  std::vector<PairWatch> pairs;
  pairs.reserve(dimension * std::min(2 * pair_reach, dimension - 1) / 2);
  for (std::size_t first = 0; first < dimension; ++first) {
    // The columns form a ring, so the last ones are near the first.
    const std::size_t near_end = std::min(first + pair_reach + 1, dimension);
    const std::size_t around =
        std::max(near_end, dimension + first - std::min(pair_reach, dimension));
    for (std::size_t second = first + 1; second < near_end; ++second)
      pairs.emplace_back(first, second);
    for (std::size_t second = around; second < dimension; ++second)
      pairs.emplace_back(first, second);
  }
  return pairs;
}

}  // namespace pairstream::drift
