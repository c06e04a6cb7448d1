#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "pairstream/pair_model.hpp"
#include "pairstream/simulate.hpp"
#include "support/streams.hpp"

// Relations between two rows that no score can express.
namespace pairstream::testing {

/// Row i of `a` and of `b` make a pair, whose outcome is 1 or -1.
struct PairList {
  std::size_t width;
  std::vector<double> first{};
  std::vector<double> second{};
  std::vector<double> outcomes{};

  [[nodiscard]] Rows a() const { return {first, width}; }
  [[nodiscard]] Rows b() const { return {second, width}; }
  void add(Row one, Row other, bool yes) {
    first.insert(first.end(), one.begin(), one.end());
    second.insert(second.end(), other.begin(), other.end());
    outcomes.push_back(yes ? 1 : -1);
  }
};

/// Games between players of three kinds, each of which beats the next. Two sensors show a player's
/// kind through noise, and any others show nothing.
inline PairList rock_paper_scissors(std::size_t games, std::size_t sensors, std::uint64_t seed) {
  Random random(seed);
  boost::random::normal_distribution<> normal;
  const auto player = [&](std::size_t kind) {
    std::vector<double> row(sensors);
    for (double& x : row) x = 0.3 * normal(random);
    row[0] += std::cos(2 * std::numbers::pi * static_cast<double>(kind) / 3);
    row[1] += std::sin(2 * std::numbers::pi * static_cast<double>(kind) / 3);
    return row;
  };
  PairList list{sensors};
  for (std::size_t i = 0; i < games; ++i) {
    const std::size_t kind = random.below(3);
    const std::size_t ahead = 1 + random.below(2);
    const std::vector<double> one = player(kind);
    list.add(one, player(kind + ahead), ahead == 1);
  }
  return list;
}

template <class Model>
std::vector<double> values_of(const Model& model, const PairList& list) {
  std::vector<double> values(list.outcomes.size());
  model.compare(list.a(), list.b(), values);
  return values;
}

/// The share of the pairs for which the model's value has the sign of the outcome.
template <class Model>
double accuracy(const Model& model, const PairList& list) {
  const std::vector<double> values = values_of(model, list);
  double right = 0;
  for (std::size_t i = 0; i < values.size(); ++i) right += values[i] * list.outcomes[i] > 0 ? 1 : 0;
  return right / static_cast<double>(values.size());
}

inline Ranker ranker_of(const PairList& list) {
  Ranker ranker(list.width);
  for (std::size_t i = 0; i < list.outcomes.size(); ++i) {
    const bool won = list.outcomes[i] > 0;
    ranker.update_pair(won ? list.a()[i] : list.b()[i], won ? list.b()[i] : list.a()[i]);
  }
  return ranker;
}

/// The simulator's machine, with its hidden state as the outcome.
inline Dataset hidden_states(std::size_t rows, std::uint64_t seed) {
  Simulator simulator({.process = "sensors", .seed = seed});
  Dataset data{simulator.columns(), {}, {}, {}};
  for (std::size_t i = 0; i < rows; ++i) {
    const auto sample = simulator.next();
    data.readings.insert(data.readings.end(), sample.readings.begin(), sample.readings.end());
    data.outcomes.push_back(static_cast<double>(sample.state));
  }
  return data;
}

/// Random pairs of rows, each with whether `related` holds of their two outcomes.
template <class Related>
PairList random_pairs(const Dataset& data, std::size_t count, Related related) {
  Random random(0);
  PairList list{data.width()};
  while (list.outcomes.size() < count) {
    const std::size_t i = random.below(data.size());
    const std::size_t j = random.below(data.size());
    list.add(data[i], data[j], related(data.outcomes[i], data.outcomes[j]));
  }
  return list;
}

}  // namespace pairstream::testing
