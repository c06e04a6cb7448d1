#include "monitor/drift/pair_watch.hpp"

#include <bit>
#include <cmath>
#include <numbers>
#include <optional>

namespace pairstream::drift {
namespace {

constexpr std::size_t pair_reach = 32;
/// About 0.3 in correlation, for a pair that had none.
constexpr float smallest_agreement_change = 0.19F;

/// The correlation of the two sensors' sides, unless either hardly changed sides.
std::optional<double> agreement(const Sides& first, const Sides& second) {
  constexpr int fewest_rows_a_side = 4;
  const int up_up = std::popcount(first.above & second.above);
  const int up_down = std::popcount(first.above & second.below);
  const int down_up = std::popcount(first.below & second.above);
  const int down_down = std::popcount(first.below & second.below);
  int product = 1;
  for (const int side :
       {up_up + up_down, down_up + down_down, up_up + down_up, up_down + down_down}) {
    if (side < fewest_rows_a_side) return std::nullopt;
    product *= side;
  }
  return (up_up * down_down - up_down * down_up) / std::sqrt(product);
}

/// Sheppard's formula, which holds for Gaussian swings.
double correlation_of(double agreement) { return std::sin(std::numbers::pi / 2 * agreement); }

}  // namespace

PairWatch::Rules PairWatch::rules(const Context& context) const {
  return {Strictness{.surprise = context.pair_surprise,

                     .floor = smallest_agreement_change,
                     .habitual = tracker_.habitual(context)}};
}

Signal PairWatch::update(const Sides& first, const Sides& second, const Context& context) {
  const std::optional<double> value = agreement(first, second);
  if (!value) return Signal::none;
  return tracker_.add({*value}, {context.fading * Sides::block_rows, context.pair_surprise},
                      context, [&] { return rules(context); });
}

Finding PairWatch::accept(const Context& context) {
  const Strongest found = tracker_.strongest(rules(context));
  const Stretch stretch = tracker_[0].changed_stretch(found.scale);
  const double before = tracker_[0].centre(Against::present, found.scale);
  const double after = tracker_[0].mean_of(stretch);
  tracker_.start_regime(0, std::abs(after - before), rules(context), context);
  return {.kind = DriftKind::relation,
          .strength = found.excess,
          .age = stretch.length() * Sides::block_rows,
          .before = correlation_of(before),
          .after = correlation_of(after)};
}

std::vector<ColumnPair> pairs_to_watch(std::size_t dimension) {
  std::vector<ColumnPair> pairs;
  for (std::size_t first = 0; first < dimension; ++first) {
    // The columns form a ring, so the last ones are near the first.
    const std::size_t near_end = std::min(first + pair_reach + 1, dimension);
    const std::size_t around =
        std::max(near_end, first + dimension - std::min(pair_reach, dimension));
    for (std::size_t second = first + 1; second < near_end; ++second)
      pairs.emplace_back(first, second);
    for (std::size_t second = around; second < dimension; ++second)
      pairs.emplace_back(first, second);
  }
  return pairs;
}

}  // namespace pairstream::drift
