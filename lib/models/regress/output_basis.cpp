#include "models/regress/output_basis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>

#include "simd/dense.hpp"

namespace pairstream::regress {
namespace {

constexpr Kernel output_kernel{KernelShape::laplacian, false};
/// Wide enough that linear functions are all but reproduced between the support outputs.
constexpr double output_gamma = 0.1;

constexpr std::size_t most_strangers = 8;
/// An output that loses this much in projection lies a twentieth of its scale from any other.
constexpr float new_value_loss = 0.005F;
/// An output whose weights sum to less than this is too far from the support to be represented.
constexpr float least_mass = 1e-6F;

/// One pick in this many is the worst covered output of all, which brings in the tails.
constexpr std::size_t farthest_period = 8;

double squared_distance(const Scaler& scaler, Row a, Row b) {
  constexpr double farthest = 1e100;
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    const double gap = (a[k] - b[k]) * scaler.inverse_scale()[k];
    sum += gap * gap;
  }
  return sum < farthest ? sum : farthest;
}

/// At most `budget` distinct candidates. Most are the best of three draws from the first `typical`,
/// in proportion to their distance from those before, which spaces them more evenly than the data
/// lie.
std::vector<double> spread_out(const Scaler& scaler, Rows candidates, std::size_t typical,
                               std::size_t budget, Random& random) {
  std::vector<double> chosen;
  std::vector<double> gaps(candidates.size(), HUGE_VAL);  // Squared.
  std::vector<double> odds(typical, 1);
  std::vector<double> cumulative(typical);
  std::size_t worst = 0;
  for (std::size_t count = 1; count <= budget && gaps[worst] > 0; ++count) {
    std::partial_sum(odds.begin(), odds.end(), cumulative.begin());
    const auto draw = [&]() -> std::size_t {
      return std::ranges::lower_bound(cumulative, (1 - random.uniform()) * cumulative.back()) -
             cumulative.begin();
    };
    const bool typical_turn = count % farthest_period != 0 && cumulative.back() > 0;
    const Row pick =
        candidates[typical_turn ? std::ranges::max({draw(), draw(), draw()}, {},
                                                   [&](std::size_t i) { return odds[i]; })
                                : worst];
    chosen.insert(chosen.end(), pick.begin(), pick.end());
    double widest = -1;
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      if (const double gap = squared_distance(scaler, candidates[i], pick); gap < gaps[i]) {
        gaps[i] = gap;
        if (i < typical)
          odds[i] = std::min(std::sqrt(gap), 1.0);  // Outliers must not take every pick.
      }
      if (gaps[i] > widest) widest = gaps[worst = i];
    }
  }
  return chosen;
}

}  // namespace

OutputBasis::OutputBasis(std::size_t outputs, std::size_t budget)
    : outputs_(outputs),
      budget_(budget),
      support_(outputs, output_kernel),
      strangers_(most_strangers * outputs),
      strangeness_(most_strangers) {
  whiten();
}

OutputBasis::OutputBasis(const OutputBasis& old, Rows sample, Random& random)
    : OutputBasis(old.outputs_, old.budget_) {
  std::vector<double> candidates(sample.values().begin(), sample.values().end());
  candidates.insert(candidates.end(), old.points_.begin(), old.points_.end());
  for (std::size_t s = 0; s < most_strangers; ++s) {
    const Row stranger = Rows(old.strangers_, outputs_)[s];
    if (old.strangeness_[s] > 0)
      candidates.insert(candidates.end(), stranger.begin(), stranger.end());
  }
  const Scaler scaler({candidates, outputs_});
  const std::vector<double> chosen =
      spread_out(scaler, {candidates, outputs_}, sample.size(), budget_, random);
  const Rows rows(chosen, outputs_);
  const double gamma = output_gamma / std::sqrt(scaler.live_columns());
  support_ = SupportSet(scaler, output_kernel, gamma, {}, rows, budget_, random);
  whiten();

  // The support set has its own order, and drops outputs that single precision cannot tell apart.
  const simd::Matrix likeness = simd::transposed(support_.features(rows));
  for (std::size_t j = 0; j < size(); ++j) {
    const Row point = rows[std::ranges::max_element(likeness[j]) - likeness[j].begin()];
    points_.insert(points_.end(), point.begin(), point.end());
  }
}

void OutputBasis::whiten() {
  whitener_ = support_.whitener();
  simd::Floats ones(width());
  std::fill_n(ones.begin(), size(), 1.F);
  constant_.resize(width());
  simd::dot_rows(whitener_, ones, constant_);
}

void OutputBasis::project(Row output, std::span<float> features) const {
  alignas(64) std::array<float, max_budget> likeness;
  support_.features(output, likeness);
  // A band of rows at a time, so as to skip the zeros above the diagonal.
  for (std::size_t first = 0; first < width(); first += simd::lanes) {
    const simd::Block band{whitener_[first].data(), simd::lanes, first + simd::lanes, width()};
    simd::dot_rows(band, likeness, features.subspan(first));
  }
}

void OutputBasis::normalise(Row output, std::span<float> features) const {
  float mass = simd::dot(constant_, features);
  if (mass < least_mass && size() > 0) {
    const auto distance = [&](std::size_t j) {
      return squared_distance(support_.scaler(), output, points()[j]);
    };
    project(points()[std::ranges::min(std::views::iota(std::size_t{0}, size()), {}, distance)],
            features);
    mass = simd::dot(constant_, features);
  }
  const float factor = mass > 0 ? 1 / mass : 0;
  for (float& feature : features) feature *= factor;
}

simd::Matrix OutputBasis::encode(Rows outputs) const {
  simd::Matrix all = simd::times_lower_transposed(support_.features(outputs), whitener_);
  for (std::size_t i = 0; i < outputs.size(); ++i) normalise(outputs[i], all[i]);
  return simd::transposed(all);
}

bool OutputBasis::observe(Row output, std::span<float> features) {
  features = features.first(width());
  project(output, features);
  float lost = 1 - simd::dot(features, features);  // The share of k(., output) that is not kept.
  normalise(output, features);
  // The kernel ignores a column that has yet to vary.
  for (std::size_t k = 0; k < outputs_; ++k) {
    const Scaler& scaler = support_.scaler();
    if (scaler.inverse_scale()[k] == 0 && output[k] != scaler.centre()[k]) lost = 1;
  }
  if (lost < new_value_loss) return false;
  const auto weakest = std::ranges::min_element(strangeness_);
  if (lost > *weakest && std::ranges::find(strangeness_, lost) == strangeness_.end()) {
    *weakest = lost;
    std::ranges::copy(output, &strangers_[(weakest - strangeness_.begin()) * outputs_]);
  }
  return 2 * size() < budget_;
}

void OutputBasis::decode(std::span<const float> features, std::span<float> weights) const {
  weights = weights.first(width());
  std::ranges::fill(weights, 0.F);
  simd::add_rows(whitener_.block(0, size()), features, weights);
  const float factor = 1 / std::reduce(weights.begin(), weights.begin() + size());
  for (float& weight : weights) weight *= factor;
}

simd::Matrix OutputBasis::translate(const OutputBasis& old, const simd::Matrix& features) const {
  // Row b says how feature b here depends on each feature there.
  const simd::Matrix map = simd::times_lower_transposed(encode(old.points()), old.whitener_);
  simd::Matrix translated;
  simd::multiply(map, features.block(0, old.size()), translated);
  return translated;
}

void OutputBasis::persist(state::Archive& archive) {
  archive.field("support", support_);
  archive.require(size() <= budget_, "the support outputs must be within their budget");
  if (archive.loading()) {
    points_.resize(size() * outputs_);
    whiten();
  }
  archive.field("points", std::span(points_));
  archive.field("strangers", std::span(strangers_));
  archive.field("strangeness", std::span(strangeness_));
  const auto is_finite = [](double value) { return std::isfinite(value); };
  archive.require(
      std::ranges::all_of(points_, is_finite) && std::ranges::all_of(strangers_, is_finite),
      "the support outputs must be finite");
}

}  // namespace pairstream::regress
