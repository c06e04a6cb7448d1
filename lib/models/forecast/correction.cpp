#include "models/forecast/correction.hpp"

#include <algorithm>
#include <cmath>

namespace pairstream::forecasting {
namespace {

/// Trust, the weight given to a correction, starts as if it had failed on this many examples.
constexpr float doubt_rows = 4;
/// An example is remembered for this share of the rows so far, since early terms are the noisiest.
constexpr double memory_share = 0.5;

constexpr std::uint64_t fewest_between_solves = 8;
constexpr std::uint64_t most_between_solves = 512;
/// A correction rests (learns from few rows) if, after this many examples, it saves less than this
/// share of the squared error.
constexpr std::uint64_t trial_examples = 512;
constexpr float least_gain = 0.002;
constexpr std::uint64_t unsettled_examples = 64;

constexpr float least_penalty = 1e-9F;
/// Subnormals are slow.
constexpr float negligible = 1e-20F;

}  // namespace

void Correction::learn(const Terms& terms, float predicted, float target, Memory memory,
                       Workspace& room) {
  ++examples_;
  // Trust has a shorter memory than the weights have.
  const auto rate = static_cast<float>(
      1 / std::min(memory_share * static_cast<double>(examples_) + 1, memory.rows / 4));
  const float error = std::abs(target - predicted) + negligible;
  typical_error_ += rate * (error - typical_error_);
  squared_error_ += rate * (error * error + negligible - squared_error_);
  agreement_ += rate * (predicted * target + negligible - agreement_);
  power_ += rate * (predicted * predicted + negligible - power_);
  const float doubt = doubt_rows * rate * squared_error_;
  trust_ = std::clamp(agreement_ / (power_ + doubt), 0.F, 1.F);
  resting_ =
      examples_ > trial_examples && trust_ * agreement_ < least_gain * squared_error_ ? 1 : 0;

  // Huber's weight: past a typical error, an example pulls no harder.
  simd::add_example(sums_, terms, target, typical_error_ / std::max(error, typical_error_));
  if (++unsolved_ >= std::clamp(examples_ / 4, fewest_between_solves, most_between_solves)) {
    solve(memory, room);
  }
}

void Correction::solve(Memory memory, Workspace& room) {
  constexpr std::size_t count = simd::lanes;
  const auto added = static_cast<float>(unsolved_);
  unsolved_ = 0;
  total_ += added;
  // Each term is penalised by its own size, so that their scales do not matter.
  std::copy_n(sums_.begin(), count * count, room.products.values().begin());
  for (std::size_t k = 0; k < count; ++k) {
    room.products[k][k] *= 1 + static_cast<float>(memory.ridge) / total_;
  }
  // And by the noise, so that a term that has always been tiny cannot get a huge weight.
  room.factor.refactor(room.products, squared_error_ + least_penalty);
  std::copy_n(&sums_[count * count], count, weights_.begin());
  room.factor.solve(weights_);

  const double rows = std::min(memory_share * static_cast<double>(examples_), memory.rows);
  const auto kept = static_cast<float>(rows / (rows + added));
  total_ *= kept;
  for (float& sum : sums_) sum = std::abs(sum) > negligible ? sum * kept : 0;
}

void Correction::unsettle() {
  examples_ = std::min(examples_, unsettled_examples);
  resting_ = 0;
}

}  // namespace pairstream::forecasting
