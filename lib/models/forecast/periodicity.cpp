#include "models/forecast/periodicity.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pairstream::forecasting {
namespace {

constexpr std::size_t fewest_changes = 24;
/// A period must have repeated this often.
constexpr double fewest_laps = 2.3;
constexpr double most_multiples = 8;
/// A shorter one shows better in smaller blocks.
constexpr std::size_t fewest_blocks = 4;

constexpr double least_evidence = 5;
constexpr double nested_evidence = 3.5;
/// A period's multiples repeat as well as it does. It is preferred while it has this share of their
/// strength.
constexpr double enough_strength = 0.7;
/// A share of the variance. Less than this may be only the error of `remove`.
constexpr float least_left = 0.03;
/// Changes are cut to this many root mean squares. Otherwise the distance between a few large ones
/// would look like a period.
constexpr float largest_change = 3;

float between(const std::vector<float>& values, double place) {
  const auto below = static_cast<std::size_t>(place);
  return values[below] + static_cast<float>(place - static_cast<double>(below)) *
                             (values[below + 1] - values[below]);
}

}  // namespace

Periodicity::Periodicity(std::size_t most_values)
    : changes_(simd::padded(most_values) + simd::lanes),
      correlations_(most_values),
      sums_(most_values),
      squares_(most_values),
      candidates_(most_values) {}

void Periodicity::take(std::span<const double> values, std::size_t block) {
  block_ = block;
  removed_.clear();
  size_ = values.empty() ? 0 : values.size() - 1;
  const auto change = [&](std::size_t i) {
    const double half = values[i + 1] / 2 - values[i] / 2;
    return std::isfinite(half) ? half : 0;
  };
  double largest = 0;
  for (std::size_t i = 0; i < size_; ++i) largest = std::max(largest, std::abs(change(i)));
  std::ranges::fill(changes_, 0.F);
  if (!std::isnormal(largest) || size_ < fewest_changes) {
    size_ = 0;
    return;
  }
  const double scale = 1 / largest;
  for (std::size_t i = 0; i < size_; ++i) {
    changes_[i] = static_cast<float>(change(i) * scale + 1) - 1;  // Too small a part becomes zero.
  }
  centre();
  const float limit =
      largest_change * std::sqrt(simd::dot(changes_, changes_) / static_cast<float>(size_));
  for (float& value : changes_) value = std::clamp(value, -limit, limit);
  centre();
  whole_variance_ = simd::dot(changes_, changes_) / static_cast<float>(size_);
}

void Periodicity::centre() {
  const std::span<float> changes = std::span(changes_).first(size_);
  const float mean = std::reduce(changes.begin(), changes.end()) / static_cast<float>(size_);
  for (float& change : changes) change -= mean;
}

void Periodicity::remove(double rows) {
  removed_.push_back(rows);
  if (size_ == 0) return;
  // The mean at each phase, as finely as there are values to spare.
  const auto period = static_cast<std::size_t>(rows);
  const std::size_t phases = std::min(period / std::gcd(period, block_), size_ / 3);
  const auto each_change = [&](const auto& use) {
    const double scale = static_cast<double>(phases) / rows;
    for (std::size_t i = 0, row = 0; i < size_; ++i, row += block_) {
      while (row >= period) row -= period;
      use(changes_[i], static_cast<std::size_t>((static_cast<double>(row) + 0.5) * scale));
    }
  };
  std::ranges::fill(sums_, 0.F);
  std::ranges::fill(squares_, 0.F);
  std::vector<float>& counts = squares_;
  each_change([&](float change, std::size_t phase) {
    sums_[phase] += change;
    ++counts[phase];
  });
  each_change([&](float& change, std::size_t phase) { change -= sums_[phase] / counts[phase]; });
  sums_[0] = squares_[0] = 0;
}

/// Returns whether anything is left to explain.
bool Periodicity::correlate() {
  constexpr float rounding = 1e-9F;
  const auto mean_product = [&](std::size_t lag) {
    const std::size_t length = simd::padded(size_ - lag);
    return simd::dot({changes_.data(), length}, {&changes_[lag], length}) /
           static_cast<float>(size_ - lag);
  };
  const float variance = size_ > 0 ? mean_product(0) : 0;
  if (!(variance > least_left * whole_variance_ + rounding)) return false;
  lags_ = static_cast<std::size_t>(static_cast<double>(size_) / fewest_laps);
  for (std::size_t lag = 1; lag <= lags_ + 1; ++lag) {
    const float correlation = correlations_[lag] = mean_product(lag) / variance;
    sums_[lag] = sums_[lag - 1] + correlation;
    squares_[lag] = squares_[lag - 1] + correlation * correlation;
  }
  return true;
}

Period Periodicity::assess(double rows) const {
  const double period = rows / static_cast<double>(block_);
  const double last = std::min(static_cast<double>(lags_), most_multiples * period);
  double pairs = 0;
  double sum = 0;
  double sum_before = 0;
  for (int multiple = 1; multiple * period <= last; ++multiple) {
    const double lag = multiple * period;
    // Each multiple must stand out from the lags before it, which a slow wave lifts as well.
    const double sum_now = between(sums_, lag);
    const double weight = static_cast<double>(size_) - lag;
    sum += weight * (between(correlations_, lag) - std::max(0.0, sum_now - sum_before) / period);
    pairs += weight;
    sum_before = sum_now;
  }
  if (pairs == 0) return {};
  // Bartlett's variance of a correlation, had the changes no memory past the shortest lags.
  const double variance = 1 + 2 * squares_[static_cast<std::size_t>(period / 8) + 1];
  return {rows, sum / pairs, sum / std::sqrt(pairs * variance)};
}

bool Periodicity::is_convincing(const Period& period) const {
  if (period.evidence < nested_evidence ||
      period.rows > static_cast<double>((lags_ - 1) * block_)) {
    return false;
  }
  bool nests = false;
  for (const double known : removed_) {
    // A known cycle whose shape has changed still shows, in its parts and in its multiples.
    if (is_multiple(known, period.rows)) return false;
    if (std::fmod(period.rows, known) != 0) continue;
    const bool resolved = known >= static_cast<double>(2 * block_);
    if (resolved && assess(known).strength > period.strength / 2) return false;
    nests = true;
  }
  return nests || period.evidence >= least_evidence;
}

Period Periodicity::find() {
  if (!correlate()) return {};
  const double chance = 2 / std::sqrt(static_cast<double>(size_));
  std::size_t count = 0;
  double strongest = 0;
  for (std::size_t lag = block_ == 1 ? 2 : fewest_blocks; lag <= lags_; ++lag) {
    if (correlations_[lag] < chance) continue;
    Period best;
    const std::size_t first = lag * block_ - block_ / 2;
    for (std::size_t rows = first; rows < first + block_; rows += 1 + rows / 512) {
      const Period period = assess(static_cast<double>(rows));
      if (period.strength > best.strength) best = period;
    }
    if (!is_convincing(best)) continue;
    candidates_[count++] = best;
    strongest = std::max(strongest, best.strength * (1 - 2 / best.evidence));
  }
  Period chosen;
  for (const Period& period : std::span(candidates_).first(count)) {
    // Past the first that is strong enough, climb to the top of its peak.
    if (chosen.rows > 0 && period.rows > 1.25 * chosen.rows) break;
    if (period.strength > std::max(chosen.strength, enough_strength * strongest)) chosen = period;
  }
  return chosen;
}

}  // namespace pairstream::forecasting
