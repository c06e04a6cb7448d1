#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pairstream/answers.hpp"
#include "pipeline/answer/validation.hpp"
#include "pipeline/recall/history_layout.hpp"
#include "simd/bounded_terms.hpp"

namespace pairstream::pipeline {

/// A second, linear ranker on a row's history, of which the kernel score is one term.
///
/// It minimises the logistic pair loss with a ridge on every term but that score, so a larger ridge
/// leaves the order nearer to the kernel's. Cross-validation chooses the ridge, and says whether
/// the history helps at all.
class Correction {
 public:
  explicit Correction(HistoryLayout layout);

  /// Fits these histories, whose outcomes and weights are those of `sample`. Returns each history's
  /// held-out score, on an arbitrary scale, or nothing if there were too few pairs.
  std::vector<double> fit(simd::Matrix histories, const Sample& sample, const FoldBounds& folds,
                          Random& random);
  /// Rescales the scores, which are then no longer log-odds.
  void stretch(double factor) { stretch_ = factor; }
  /// Stops using history until the next fit.
  void withdraw() { use_ = HistoryUse::unhelpful; }

  [[nodiscard]] HistoryUse use() const { return use_; }
  [[nodiscard]] std::optional<double> gain() const { return gain_; }
  /// Zero is the mean of the rows that were fitted. A missing term is taken at its median.
  [[nodiscard]] double score(History history) const {
    return stretch_ * (simd::bounded_dot(history, units(), weights_.data()) - mean_);
  }
  /// What each term adds to the score of a typical history.
  [[nodiscard]] std::vector<double> parts(History history) const;
  /// The score's slope in one term.
  [[nodiscard]] double slope(std::size_t term) const {
    return stretch_ * weights_[term] * scale_[term];
  }

  /// `terms` is from HistoryLayout::change_columns. A new term has no weight until the next fit.
  void change_terms(HistoryLayout layout, ColumnMap terms);
  void persist(state::Archive& archive);

 private:
  static constexpr float term_bound = 16;

  [[nodiscard]] simd::TermUnits units() const {
    return {centre_.data(), scale_.data(), term_bound};
  }
  void choose_units(const simd::Matrix& histories);
  /// Sets the ridge, the gain and the use. Returns the held-out scores under that ridge.
  simd::Floats validate(const HeldOutScores& held_out, const FoldPairs& pairs,
                        std::span<const float> kernel_scores, double stiffness);

  HistoryLayout layout_;
  std::vector<float> centre_;
  std::vector<float> scale_;
  std::vector<float> weights_;
  double mean_ = 0;
  double stretch_ = 1;
  double ridge_;  ///< Relative to the risk's own curvature.
  HistoryUse use_;
  std::optional<double> gain_;
};

}  // namespace pairstream::pipeline
