#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "pairstream/robustness.hpp"

// exact.json holds minimisers and influence functions for 20 rows, computed apart from this library
// from explicit features. Its inputs are not scaled, and its kernel is the Gaussian alone.
namespace pairstream::testing {

struct ReferenceError {
  std::string name;
  bool converged;
  double error;  ///< The largest absolute one, over all the case's figures.
};

inline ExactFit fit_reference_case(const nlohmann::json& file, const nlohmann::json& expected) {
  const std::map<std::string, std::string> widths{
      {"smoothed_logistic", ":0.5"}, {"log_cosh", ":1"}, {"similarity_logistic", ":1"}};
  std::string loss = expected["loss"];
  if (widths.contains(loss)) loss += widths.at(loss);
  std::vector<double> readings;
  for (const auto& row : file["x"]) readings.insert(readings.end(), row.begin(), row.end());
  const std::vector<double> outcomes = file["y"];
  const auto fit = [&](auto options) {
    options.gamma = file["gamma"].get<double>();
    options.regularization = file["regularization"].get<double>();
    options.scaling = Scaling{{0, 0}, {1, 1}};
    options.kernel.linear = false;
    options.loss = Loss::named(loss);
    return ExactFit({Rows(readings, 2), outcomes}, options);
  };
  const std::string form = expected["pair_kernel"];
  return form == "difference" ? fit(RankerOptions{}) : fit(PairModelOptions{pair_form(form)});
}

/// Run from the project's root.
inline std::vector<ReferenceError> reference_errors() {
  const auto file = nlohmann::json::parse(std::ifstream("tests/exact/exact.json"));
  const std::vector<std::vector<double>> probes = file["probes"];
  const std::vector<double> point = file["contamination"]["x"];
  std::vector<ReferenceError> errors;
  for (const auto& expected : file["cases"]) {
    const ExactFit fit = fit_reference_case(file, expected);
    const PairFunction pull = influence(fit, point, file["contamination"]["y"]);
    double error = 0;
    const auto compare = [&](double found, double wanted) {
      error = std::isnan(found) ? HUGE_VAL : std::max(error, std::abs(found - wanted));
    };
    compare(fit.summary().norm, expected["norm"]);
    compare(fit.shifted_risk(), expected["shifted_risk"]);
    compare(pull.norm(), expected["influence_norm"]);
    for (std::size_t k = 0; k < file["probe_pairs"].size(); ++k) {
      const Row a = probes[file["probe_pairs"][k][0]];
      const Row b = probes[file["probe_pairs"][k][1]];
      compare(fit.compare(a, b), expected["predictions"][k]);
      compare(pull(a, b), expected["influence_values"][k]);
    }
    errors.push_back({expected["pair_kernel"].get<std::string>() + ", " + fit.summary().loss,
                      fit.summary().converged, error});
  }
  return errors;
}

}  // namespace pairstream::testing
