#pragma once

#include <span>
#include <vector>

#include "adapt/adaptation.hpp"
#include "models/regress/design_fit.hpp"
#include "models/regress/ridge_fit.hpp"
#include "pairstream/regressor.hpp"

namespace pairstream::regress {

/// The sample as a rebuild needs it.
struct Past {
  [[nodiscard]] Rows inputs() const { return {input_values, input_values.size() / weights.size()}; }
  [[nodiscard]] Rows outputs() const {
    return {output_values, output_values.size() / weights.size()};
  }

  std::vector<double> input_values;
  std::vector<double> output_values;
  std::vector<double> weights;
  /// For each input, the fit of the whole stream with almost no penalty. A new support set is
  /// fitted to these, so rows that the sample has dropped still count.
  simd::Matrix fitted;
  std::vector<float> stretch;  ///< Of each input, by how much the fit depends on it.
  bool whole;  ///< The sample holds nearly all of the stream, so its own outputs are better.
};

/// The online algorithm behind Regressor and ConditionalEmbedding. It takes checked rows.
///
/// It keeps a RidgeFit of targets on inputs, and a sample of the stream from which to choose that
/// fit's support set afresh. Its owner turns outputs into targets. When `commit` asks for a
/// rebuild, the owner calls `recall`, `redesign` and `restart`, and may change the targets between.
class RidgeLearner {
 public:
  RidgeLearner(std::size_t dimension, std::size_t outputs, std::size_t targets,
               const RegressorOptions& options);

  /// Starts a row, which `commit` completes. `prediction` may be empty.
  void stage(Row input, std::span<float> prediction);
  /// Returns whether a rebuild is due. No allocation.
  [[nodiscard]] bool commit(Row output, std::span<const float> targets);
  /// Brings the next rebuild forward: the owner has met an output that it cannot represent.
  void hasten() { loop_.schedule.hasten(); }

  [[nodiscard]] Past recall();
  /// In place of `recall`, for a rebuild on other inputs.
  [[nodiscard]] Past change_columns(ColumnMap columns);
  /// Chooses units, smoothness and support set for predicting the sample's `observed` targets.
  [[nodiscard]] Design redesign(const Past& past, const simd::Matrix& observed);
  void restart(const Design& design, simd::Matrix targets);

  /// With the loss and penalty that `restart` will use. It borrows `design`.
  [[nodiscard]] DesignFit design_fit(const Design& design) const;
  /// What a row counts for after this many more.
  [[nodiscard]] double fading(double rows) const { return loop_.fading(rows); }
  [[nodiscard]] const RidgeFit& fit() const { return fit_; }
  /// The outputs' units, as of the last `recall`.
  [[nodiscard]] const Scaler& output_scaler() const { return output_scaler_; }
  /// Whether every output in the sample is a finite number.
  [[nodiscard]] bool has_whole_outputs() const;
  [[nodiscard]] RegressorSummary summary() const;
  [[nodiscard]] bool has_sample() const { return loop_.sample().size() > 0; }

  void persist(state::Archive& archive);

 private:
  [[nodiscard]] double ridge(double rows) const;
  void flush();
  void read_sample(Past& past) const;
  [[nodiscard]] std::vector<float> stretch(Rows inputs);

  Adaptation loop_;
  RegressionLoss loss_;
  std::vector<double> row_;  ///< The input and then the output, as the sample keeps them.
  RidgeFit fit_;
  double tuned_rows_ = 32;  ///< The size of the sample that the ridge suits.
  double settled_until_ = 0;
  Scaler output_scaler_;
  RangeWatch output_watch_;
};

}  // namespace pairstream::regress
