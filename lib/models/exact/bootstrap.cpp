#include <fmt/format.h>

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

#include "adapt/refusals.hpp"
#include "core/checks.hpp"
#include "models/exact/sensitivity.hpp"
#include "pairstream/robustness.hpp"

namespace pairstream {
namespace {

/// With fewer blocks than this, a bootstrap says too little about its own spread.
constexpr std::size_t fewest_blocks = 4;
/// Bounds the cost of the autocorrelations on a series with a long memory.
constexpr std::size_t longest_lag = 4096;
/// The length that best estimates a variance leaves it biased low, which costs coverage.
constexpr double block_lengthening = 2;

/// The mean lag of the series' autocovariances, up to the first that is not positive.
double memory_of(std::span<const double> parts) {
  const std::size_t longest = parts.size() / fewest_blocks;
  const auto covariance = [&](std::size_t lag) {
    return std::transform_reduce(parts.begin() + lag, parts.end(), parts.begin(), 0.0);
  };
  double plain = covariance(0);
  double by_lag = 0;
  for (std::size_t lag = 1; lag < std::min(longest, longest_lag); ++lag) {
    const double value = covariance(lag);
    if (!(value > 0)) break;
    plain += 2 * value;
    by_lag += 2 * value * static_cast<double>(lag);
  }
  return std::isnormal(by_lag) ? by_lag / plain : 0;
}

/// From the length (3 n memory^2 / 2)^(1/3), which minimises the squared error of a variance.
std::size_t choose_block_length(std::size_t rows, double memory) {
  const double best = std::cbrt(1.5 * static_cast<double>(rows) * memory * memory);
  return std::clamp<std::size_t>(std::lround(block_lengthening * best), 1, rows / fewest_blocks);
}

/// How many times each row appears in one resample of blocks that wrap round.
std::vector<double> draw_counts(std::size_t rows, std::size_t block_length, Random& random) {
  std::vector<double> counts(rows);
  for (std::size_t drawn = 0; drawn < rows;) {
    std::size_t i = random.below(rows);
    for (const std::size_t end = std::min(drawn + block_length, rows); drawn < end; ++drawn) {
      ++counts[i];
      i = i + 1 == rows ? 0 : i + 1;
    }
  }
  return counts;
}

double refitted_value(const exact::Solution& solution, const exact::Query& query,
                      std::vector<double> counts) {
  const pairs::PairSet& pairs = solution.pairs;
  for (std::size_t i = 0; i < pairs.sources().size(); ++i) {
    counts[pairs.sources()[i]] *= pairs.weights()[i];
  }
  return query.value(*solution.reweighted(counts));
}

/// Widens an interval from few blocks: Student's t instead of the normal, and Bessel's correction.
double small_sample_factor(double blocks, double level) {
  const double upper = (1 + level) / 2;
  // Overlapping blocks are worth half as many degrees of freedom again as disjoint ones.
  const boost::math::students_t few(1.5 * (blocks - 1));
  return quantile(few, upper) / quantile(boost::math::normal(), upper) *
         std::sqrt(blocks / (blocks - 1));
}

Interval bootstrap_interval(const exact::Solution& solution, const exact::Query& query,
                            const BootstrapOptions& options) {
  options.validate();
  if (!options.refit) {
    require_second_derivative(solution.problem->loss, "a bootstrap without refit");
  }
  const std::size_t rows = solution.problem->outcomes.size();
  if (options.block_length.value_or(1) > rows / fewest_blocks) {
    throw InvalidOptions(
        fmt::format("a bootstrap needs {} blocks, and {} rows make fewer of length {}; use more "
                    "rows or shorter "
                    "blocks",
                    fewest_blocks, rows, options.block_length.value_or(1)));
  }
  const double estimate = query.value(solution);
  const std::vector<double> parts = exact::parts_in(solution, query);
  const double memory = options.block_length ? 0 : memory_of(parts);
  const std::size_t length = options.block_length.value_or(choose_block_length(rows, memory));

  Random random(options.seed);
  std::vector<double> distances(options.replicates);
  for (double& distance : distances) {
    std::vector<double> counts = draw_counts(rows, length, random);
    distance = std::abs(
        options.refit ? refitted_value(solution, query, std::move(counts)) - estimate
                      : std::transform_reduce(parts.begin(), parts.end(), counts.begin(), 0.0));
  }
  const auto rank = static_cast<std::size_t>(options.level * static_cast<double>(distances.size()));
  std::ranges::nth_element(distances, distances.begin() + rank);
  // Cutting the series into blocks loses a share memory / length of the variance.
  const double reach = distances[rank] * std::sqrt(1 + memory / static_cast<double>(length)) *
                       small_sample_factor(static_cast<double>(rows) / length, options.level);
  return {estimate, estimate - reach, estimate + reach, length};
}

}  // namespace

void BootstrapOptions::validate() const {
  require_between("level", level, 0.01, 0.9999);
  // With fewer, no replicate would lie beyond the interval's ends.
  require_between("replicates", static_cast<double>(replicates), std::round(1 / (1 - level)), 1e7);
  if (block_length) require_positive("block_length", static_cast<double>(*block_length));
}

Interval bootstrap(const ExactFit& fit, Row row, const BootstrapOptions& options) {
  return bootstrap_interval(solution_of(fit), {row, {}}, options);
}

Interval bootstrap(const ExactFit& fit, Row a, Row b, const BootstrapOptions& options) {
  return bootstrap_interval(solution_of(fit), {a, b}, options);
}

}  // namespace pairstream
