#include "adapt/tuning.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "adapt/least_squares.hpp"
#include "adapt/ridge_path.hpp"

namespace pairstream {
namespace {

constexpr std::size_t folds = 3;
constexpr double locality_step = 3;
constexpr double least_locality = 0.05;
constexpr double most_locality = 50;
constexpr double far_locality = 15;
constexpr double hopeless_error = 0.95;
/// The best ridge mostly falls as the sample grows, so more candidates lie below the last one.
constexpr std::array ridge_steps{5.0, 1.0, 0.2, 0.04};
constexpr double least_ridge = 1e-4;
constexpr double most_ridge = 0.03;

/// The sums that a least-squares fit on some rows, or its error on them, depends on.
struct FoldSums {
  simd::Matrix gram;
  simd::Matrix cross;  ///< One row per target.
};

void add(FoldSums& sum, const FoldSums& part) {
  simd::add(sum.gram.values(), 1, part.gram.values());
  simd::add(sum.cross.values(), 1, part.cross.values());
}

/// The share of the targets' variance that `predicted` leaves unexplained.
double unexplained(const simd::Matrix& predicted, const Validation& validation) {
  const std::span<const float> targets = validation.targets.values();
  const double variance = simd::dot(targets, targets);
  const double agreement = simd::dot(predicted.values(), targets);
  const double size = simd::dot(predicted.values(), predicted.values());
  if (validation.order_only) {
    return agreement > 0 ? 1 - agreement * agreement / (size * variance) : 1;
  }
  return variance > 0 ? 1 + (size - 2 * agreement) / variance : 1;
}

/// Cross-validates ridge regressions on support sets that differ only in their radial features.
class Trials {
 public:
  explicit Trials(const Validation& validation)
      : validation_(validation),
        edges_(fold_edges(validation.weights)),
        parts_(edges_.size() - 1) {}

  /// The held-out error for each of `ridges`.
  std::vector<double> errors(const SupportSet& support, std::span<const double> ridges) {
    simd::Matrix features = support.whitened(example_features(support, validation_.examples));
    centre_and_weigh(features, validation_.weights);
    const auto fold = [&](std::size_t f) {
      return features.block(edges_[f], edges_[f + 1] - edges_[f]);
    };
    for (std::size_t f = 0; f < parts_.size(); ++f) sum_fold(f, fold(f), support.radial_width());

    const std::size_t targets = validation_.targets.rows();
    std::vector predictions(ridges.size(), simd::Matrix(targets, features.rows()));
    for (std::size_t f = 0; f < parts_.size(); ++f) {
      rest_.gram.reset(features.columns(), features.columns());
      rest_.cross.reset(targets, features.columns());
      for (std::size_t other = 0; other < parts_.size(); ++other) {
        if (other != f) add(rest_, parts_[other]);
      }
      const std::vector<simd::Matrix> weights = ridge_path(rest_.gram, rest_.cross, ridges);
      for (std::size_t r = 0; r < ridges.size(); ++r) {
        for (std::size_t t = 0; t < targets; ++t) {
          simd::dot_rows(fold(f), weights[r][t], predictions[r][t].subspan(edges_[f]));
        }
      }
    }
    std::vector<double> each(ridges.size());
    std::ranges::transform(predictions, each.begin(), [&](const simd::Matrix& predicted) {
      return unexplained(predicted, validation_);
    });
    return each;
  }

 private:
  void sum_fold(std::size_t f, const simd::Block& features, std::size_t radial_width) {
    auto& [gram, cross] = parts_[f];
    if (gram.columns() == features.columns) {
      // The rows of the linear features are as they were for the last support set.
      std::ranges::fill(gram.values().first(radial_width * gram.columns()), 0.F);
      simd::add_gram(features, gram, radial_width);
    } else {
      gram = simd::gram(features);
    }
    cross.reset(validation_.targets.rows(), features.columns);
    for (std::size_t t = 0; t < cross.rows(); ++t) {
      simd::add_rows(features, validation_.targets[t].subspan(edges_[f]), cross[t]);
    }
  }

  const Validation& validation_;
  std::vector<std::size_t> edges_;
  std::vector<FoldSums> parts_;  ///< One for each fold.
  FoldSums rest_;                ///< Of all folds but one.
};

/// Held-out errors are noisy, and their minimum jumps about. So candidates are averaged instead,
/// each by a Gaussian likelihood of its error times a wide log-normal prior.
double log_posterior(Tuning tuning, double error, double rows) {
  constexpr double likelihood_per_row = 0.15;  // Would be 1/2 if rows were independent.
  constexpr double usual_locality = 0.4;
  constexpr double usual_ridge_times_rows = 0.3;
  const double odd_locality = std::log(tuning.locality / usual_locality) / 1.5;
  const double odd_ridge = std::log(tuning.ridge * rows / usual_ridge_times_rows) / 2;
  return -likelihood_per_row * rows * std::log(std::max(error, 1e-6)) -
         (odd_locality * odd_locality + odd_ridge * odd_ridge) / 2;
}

}  // namespace

std::vector<std::size_t> fold_edges(std::span<const double> weights) {
  std::vector<std::size_t> edges{0};
  double passed = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (edges.size() < folds && passed * folds >= edges.size()) edges.push_back(i);
    passed += weights[i];
  }
  edges.push_back(weights.size());
  return edges;
}

std::size_t trial_budget(std::size_t budget, std::size_t rows) {
  constexpr std::size_t least = 32;
  constexpr std::size_t rows_per_centre = 6;
  const std::size_t wanted = simd::padded(std::min(budget * 3 / 4, rows / rows_per_centre));
  return std::min(budget, std::max(least, wanted));
}

double stream_ridge(double tuned, double surplus) {
  // Independent rows would call for a ridge in 1 / n; dependent ones bring less than that.
  constexpr double decay = 0.75;
  return std::max(tuned / std::pow(std::max(1.0, surplus), decay), finest_ridge);
}

void Tuning::persist(state::Archive& archive) {
  archive.field("locality", locality);
  archive.field("ridge", ridge);
}

Tuning tune(Tuning present, bool free_locality, const Sample& sample, const Standing& standing,
            const std::function<SupportSet(double locality)>& support_for) {
  Validation validation{sample.rows(), standing.weight, simd::Matrix(1, sample.size()), true};
  for (std::size_t i = 0; i < sample.size(); ++i) {
    validation.targets[0][i] = static_cast<float>(standing.lead[i] * std::sqrt(standing.weight[i]));
  }
  return tune(present, free_locality, validation, support_for);
}

Tuning tune(Tuning present, bool free_locality, const Validation& validation,
            const std::function<SupportSet(double locality)>& support_for) {
  Trials trials(validation);
  return tune(present, free_locality, validation.weights,
              [&](double locality, std::span<const double> ridges) {
                return trials.errors(support_for(locality), ridges);
              });
}

Tuning tune(Tuning present, bool free_locality, std::span<const double> weights,
            const HeldOutErrors& errors_for) {
  std::vector<double> localities{present.locality};
  if (free_locality) {
    const double middle =
        std::clamp(present.locality, least_locality * locality_step, most_locality / locality_step);
    localities = {middle / locality_step, middle, middle * locality_step};
  }
  std::array ridges = ridge_steps;
  for (double& ridge : ridges) ridge *= std::clamp(present.ridge, least_ridge, most_ridge);
  const double effective_rows =
      1 / std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);

  struct Candidate {
    Tuning tuning;
    double log_weight;
  };
  std::vector<Candidate> candidates;
  double least_error = HUGE_VAL;
  const auto try_locality = [&](double locality) {
    const std::vector<double> errors = errors_for(locality, ridges);
    least_error = std::min(least_error, std::ranges::min(errors));
    for (std::size_t r = 0; r < ridges.size(); ++r) {
      const Tuning tuning{locality, ridges[r]};
      candidates.push_back({tuning, log_posterior(tuning, errors[r], effective_rows)});
    }
  };
  std::ranges::for_each(localities, try_locality);
  // A rapidly varying target looks like noise to every smooth candidate, so a narrow kernel is
  // tried too.
  if (free_locality && least_error > hopeless_error && localities.back() < far_locality)
    try_locality(far_locality);

  const double best = std::ranges::max(candidates, {}, &Candidate::log_weight).log_weight;
  double total = 0;
  double log_locality = 0;
  double log_ridge = 0;
  for (const auto& [tuning, log_weight] : candidates) {
    const double weight = std::exp(log_weight - best);
    total += weight;
    log_locality += weight * std::log(tuning.locality);
    log_ridge += weight * std::log(tuning.ridge);
  }
  return {std::exp(log_locality / total), std::exp(log_ridge / total)};
}

}  // namespace pairstream
