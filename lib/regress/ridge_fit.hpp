#pragma once

#include <span>

#include "regress/design.hpp"
#include "regress/moments.hpp"

namespace pairstream::regress {

/// A ridge regression of several targets on one fixed support set, over all the rows it is given.
///
/// A row costs only its features. Once a batch is complete, two matrix products add it to the
/// moments, and every few batches one factorisation gives their exact minimiser.
class RidgeFit {
 public:
  /// Zero everywhere, with no rows.
  RidgeFit(SupportSet support, std::size_t targets);
  /// Starts from these rows. No target may be missing.
  RidgeFit(const Design& design, simd::Matrix targets, double ridge);

  void predict(Row input, std::span<float> prediction) const;
  /// One row per target, one column per input.
  [[nodiscard]] simd::Matrix predict(Rows inputs) const;

  /// Starts the batch's next row, which `commit` completes. `prediction` may be empty.
  void stage(Row input, std::span<float> prediction);
  void commit(std::span<const float> targets);
  /// Fades the rows before the batch by `fading`, adds the batch and empties it.
  void absorb(double fading);
  /// Makes the model the minimiser over the rows absorbed.
  void solve(double ridge);

  [[nodiscard]] std::size_t pending() const { return pending_; }
  [[nodiscard]] bool full() const { return pending_ == batch_.rows(); }
  /// Whether enough rows have come since the last solution to call for another.
  [[nodiscard]] bool stale() const;
  [[nodiscard]] double total() const { return moments_.total(); }
  [[nodiscard]] const SupportSet& support() const { return support_; }
  /// One row per target, one column per feature.
  [[nodiscard]] const simd::Matrix& weights() const { return weights_; }

  void persist(state::Archive& archive);

 private:
  void evaluate(std::span<const float> features, std::span<float> prediction) const;

  SupportSet support_;
  simd::Matrix whitener_;  ///< Transposed.
  /// Taken from each row's features, so that single precision is spent on how rows differ.
  simd::Floats reference_;
  Moments moments_;
  simd::Matrix weights_;
  simd::Floats offsets_;

  std::size_t unsolved_ = 0;  ///< Rows since the last solution.
  std::size_t pending_ = 0;
  simd::Matrix batch_;
  simd::Matrix batch_targets_;

  simd::Floats ones_;
  simd::Matrix whitened_;  ///< Scratch, as is the next.
  simd::Floats line_;
};

}  // namespace pairstream::regress
