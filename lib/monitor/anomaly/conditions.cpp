#include "monitor/anomaly/conditions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "state/kinds.hpp"

namespace pairstream::anomaly {
namespace {

/// A few conditions need few centres, and a fleet has a regressor for each key.
constexpr std::size_t conditions_budget = 32;
/// The regressor first chooses its smoothness at about this many rows.
constexpr double least_learned_rows = 160;
constexpr double support_growth = 1.15;
constexpr double usual_error_rows = 32;
/// A row's error is clipped to this many usual errors when those are updated.
constexpr double error_step = 4;

std::vector<std::size_t> other_columns(std::size_t dimension, std::span<const std::size_t> given) {
  std::vector<std::size_t> others;
  for (std::size_t j = 0; j < dimension; ++j) {
    if (!std::ranges::binary_search(given, j)) others.push_back(j);
  }
  return others;
}

}  // namespace

Conditions::Conditions(std::size_t dimension, std::span<const std::size_t> given)
    : given_(given.begin(), given.end()),
      explained_(other_columns(dimension, given)),
      regressor_(given.size(), explained_.size(),
                 {.budget = conditions_budget, .loss = RegressionLoss::huber}),
      regions_(given.size()),
      usual_errors_(explained_.size()),
      next_support_(least_learned_rows),
      predicted_(dimension, missing),
      outputs_(explained_.size()),
      guesses_(explained_.size()) {}

Conditions::Found Conditions::update(Row conditions, Row readings, Row offsets) {
  if (std::ranges::any_of(conditions, [](double value) { return std::isnan(value); })) return {};
  const Regions::Place place = regions_.locate(conditions);
  const bool inside = regions_.in_range(conditions);
  Found found{inside && regions_.known(place.region)};
  for (const std::size_t k : place.novel) found.novel.push_back(given_[k]);
  if (inside && regions_.full(place.region) && learned_ >= least_learned_rows) {
    regressor_.predict(conditions, guesses_);
  } else {
    for (std::size_t t = 0; t < explained_.size(); ++t) {
      const double output =
          readings[explained_[t]] - (offsets.empty() ? 0 : offsets[explained_[t]]);
      outputs_[t] = std::isinf(output) ? missing : output;
    }
    regressor_.update(conditions, outputs_, guesses_);
    regions_.count(place.region, relative_error(found.known));
    if (static_cast<double>(++learned_) >= next_support_) renew_support();
  }
  if (learned_ < least_learned_rows) return {};
  for (std::size_t t = 0; t < explained_.size(); ++t) predicted_[explained_[t]] = guesses_[t];
  return found;
}

std::vector<double> Conditions::predict(Row conditions) const {
  std::vector<double> guesses(explained_.size());
  regressor_.predict(conditions, guesses);
  std::vector<double> predicted(predicted_.size(), missing);
  for (std::size_t t = 0; t < explained_.size(); ++t) predicted[explained_[t]] = guesses[t];
  return predicted;
}

/// The regressor reselects its centres only when its row count doubles, which is too slow for
/// seasonal conditions. Calling change_columns with the same columns makes it reselect now.
void Conditions::renew_support() {
  std::vector<std::optional<std::size_t>> same(given_.size());
  std::iota(same.begin(), same.end(), 0);
  regressor_.change_columns(same);
  regions_.accept_range();
  next_support_ = support_growth * static_cast<double>(learned_);
}

double Conditions::relative_error(bool known) {
  const bool learns = known || learned_ < least_learned_rows;
  if (learns) error_rows_ = std::min(error_rows_ + 1, usual_error_rows);
  double sum = 0;
  double count = 0;
  for (std::size_t t = 0; t < explained_.size(); ++t) {
    const double error = std::abs(outputs_[t] - guesses_[t]);
    if (!std::isfinite(error)) continue;
    double& usual = usual_errors_[t];
    if (usual > 0) {
      sum += (error / usual) * (error / usual);
      ++count;
    }
    if (learns)
      usual += usual > 0 ? (std::min(error, error_step * usual) - usual) / error_rows_ : error;
  }
  return count > 0 ? sum / count : 1;
}

void Conditions::persist(state::Archive& archive) {
  archive.field("regressor", regressor_);
  archive.require(
      regressor_.dimension() == given_.size() && regressor_.outputs() == explained_.size(),
      "the regressor must have the stream's conditions and sensors");
  archive.field("regions", regions_);
  archive.field("usual_errors", std::span(usual_errors_));
  archive.field("error_rows", error_rows_);
  archive.field("learned", learned_);
  archive.field("next_support", next_support_);
}

}  // namespace pairstream::anomaly
