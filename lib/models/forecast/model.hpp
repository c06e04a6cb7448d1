#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "models/forecast/interval.hpp"
#include "models/forecast/key_state.hpp"
#include "pairstream/forecaster.hpp"

namespace pairstream::forecasting {

/// What all keys share. A forecast is the last value, plus a blend of the regressor's move and the
/// way back to the recent means, plus a linear correction that knows the cycles.
class Model {
 public:
  Model(std::size_t dimension, const ForecasterOptions& options, const Leads& leads);

  /// Screens the key's next row into its recent rows, and judges the forecasts that were made for
  /// it. Returns the one from a horizon ago.
  Forecast judge(KeyState& key, Row row, const Elapsed& elapsed);
  /// Then makes the key's next forecasts.
  void issue(KeyState& key);

  /// The columns whose opening readings, in the row just judged, were found to hold a glitch.
  [[nodiscard]] std::span<const std::size_t> false_starts() const { return false_starts_; }
  /// The column's terms have a new meaning.
  void unsettle(std::size_t column);
  void compare_with(std::size_t column, const Cycles& cycles) {
    scorecards_[column].compare_with(cycles);
  }

  [[nodiscard]] const Leads& leads() const { return leads_; }
  [[nodiscard]] ColumnAccuracy accuracy(std::size_t column) const;
  [[nodiscard]] RegressorSummary regressor_summary() const { return regressor_.summary(); }

  void persist(state::Archive& archive);

 private:
  /// A correction that has yet to be added to its forecast.
  struct Draft {
    Terms terms{};
    float roughness = 1;
    float correction = 0;
    double unit = 0;  ///< Zero if it is not to be learned from.
    double move = 0;  ///< As far as it is trusted.
  };

  void screen(KeyState& key, Row row, const Elapsed& elapsed);
  void restart(KeyState& key, std::size_t column);
  void judge_lead(KeyState& key, std::size_t lead, std::size_t place);
  void judge_cell(KeyState& key, std::size_t lead, std::size_t column, const Waiting& made);
  void withdraw_proposals(KeyState& key, std::size_t column) const;
  void teach_anchors(KeyState& key);
  void issue_column(KeyState& key, std::size_t column, const ColumnMemory& memory);
  void publish(KeyState& key, std::size_t column, double age);
  [[nodiscard]] std::span<Proposals> proposals_of(KeyState& key, std::size_t anchor) const;

  std::size_t dimension_;
  Leads leads_;
  double tail_;  ///< The share of readings that should fall beyond each end of an interval.
  double memory_rows_;
  Blend new_blend_;
  Interval new_interval_;

  Regressor regressor_;                  ///< Its outputs are the moves to each anchor.
  std::vector<Blend> blends_;            ///< By anchor, then by column.
  std::vector<Correction> corrections_;  ///< By lead, then by column; as are the next.
  std::vector<Interval> intervals_;
  std::vector<Scorecard> scorecards_;

  // Scratch.
  std::vector<GlitchGuard::Verdict> verdicts_;
  std::vector<double> counted_;  ///< The latest row as it came, less any absurd reading.
  std::vector<std::size_t> false_starts_;
  std::vector<Lead::Place> places_;  ///< Of the latest row, by lead.
  std::vector<Draft> drafts_;        ///< Of one column, by lead.
  std::vector<double> due_;
  std::vector<double> input_;
  std::vector<double> moves_;
  Workspace room_;
};

}  // namespace pairstream::forecasting
