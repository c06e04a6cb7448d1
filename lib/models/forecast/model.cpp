#include "models/forecast/model.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

#include "models/forecast/outlook.hpp"
#include "models/regress/shape.hpp"
#include "state/kinds.hpp"

namespace pairstream::forecasting {
namespace {

using regress::saturated;

/// Trust is estimated from this many rows, so its noise adds about a thousandth to the squared
/// error.
constexpr double trust_rows = 2048;
constexpr double correction_rows = 8192;
/// The most that a target may be, in units, and an error, in the sizes expected of it.
constexpr double wildest_target = 1e3;
constexpr double wildest_error = 5;
/// A resting correction sees about one row in seven, in a pattern that lines up with no cycle.
constexpr std::uint64_t waking_share = 9561;
/// A regressor that has learned a glitch starts again if it has seen fewer rows than this.
constexpr std::uint64_t young_rows = 256;

/// A mean that follows the options' half-life, within reason.
double memory_of(const ForecasterOptions& options, double longest) {
  return std::clamp(2 * options.regressor.half_life.value_or(longest), 32.0, longest);
}

/// Right for Gaussian errors, whose mean size is sqrt(2 / pi) deviations.
Interval gaussian_interval(double coverage) {
  const double reach = std::sqrt(std::numbers::pi) * boost::math::erf_inv(coverage);
  return {.below = reach, .above = reach};
}

}  // namespace

Model::Model(std::size_t dimension, const ForecasterOptions& options, const Leads& leads)
    : dimension_(dimension),
      leads_(leads),
      tail_((1 - options.coverage) / 2),
      memory_rows_(memory_of(options, correction_rows)),
      new_blend_(memory_of(options, trust_rows)),
      new_interval_(gaussian_interval(options.coverage)),
      regressor_(dimension * options.lags, dimension * leads.anchors().size(), options.regressor),
      blends_(regressor_.outputs(), new_blend_),
      corrections_(leads.size() * dimension),
      intervals_(leads.size() * dimension, new_interval_),
      scorecards_(dimension),
      verdicts_(dimension),
      counted_(dimension),
      places_(leads.size()),
      drafts_(leads.size()),
      due_(3 * dimension),
      input_(regressor_.dimension()),
      moves_(regressor_.outputs()) {
  false_starts_.reserve(dimension);
}

Forecast Model::judge(KeyState& key, Row row, const Elapsed& elapsed) {
  ++key.rows;
  ++key.unbroken;
  screen(key, row, elapsed);
  for (std::size_t lead = 0; lead < leads_.size(); ++lead) {
    places_[lead] = leads_[lead].place(key.rows);
    if (key.unbroken <= leads_[lead].rows) continue;
    const Lead::Place due = leads_[lead].place(key.rows - leads_[lead].rows);
    if (due.kept) judge_lead(key, lead, due.index);
  }
  teach_anchors(key);
  for (std::size_t j = 0; j < dimension_; ++j) {
    const Waiting& made = key.waiting[places_.back().index * dimension_ + j];
    due_[j] = made.value;
    due_[dimension_ + j] = made.lower;
    due_[2 * dimension_ + j] = made.upper;
  }
  const Rows parts(due_, dimension_);
  return {parts[0], parts[1], parts[2]};
}

void Model::screen(KeyState& key, Row row, const Elapsed& elapsed) {
  false_starts_.clear();
  const std::span<double> clean = key.recent.push();
  for (std::size_t j = 0; j < dimension_; ++j) {
    const GlitchGuard::Verdict& verdict = verdicts_[j] = key.guards[j].screen(row[j]);
    if (verdict.glitch) scorecards_[j].count_glitch();
    if (verdict.false_start) restart(key, j);
    clean[j] = verdict.clean;
    counted_[j] = verdict.absurd ? missing : row[j];
    if (!std::isnan(verdict.previous) && key.unbroken > 1) {
      key.recent.set(1, j, verdict.previous);
      key.memories[j].observe(verdict.previous);
      if (verdict.glitch) withdraw_proposals(key, j);
    }
    key.memories[j].observe(verdict.clean);
    const std::span<Profile> profiles = key.profiles_of(j);
    for (Profile& profile : profiles) profile.advance(elapsed);
    if (profiles.empty() || std::isnan(verdict.clean)) continue;
    for (Profile& profile : profiles) profile.observe(verdict.clean);
    profiles.front().note_surprise(profiles.back().excess());
  }
}

void Model::restart(KeyState& key, std::size_t column) {
  false_starts_.push_back(column);
  key.recent.clear(column);
  key.memories[column] = {};
  for (Profile& profile : key.profiles_of(column)) {
    profile.forget();
  }
  for (std::size_t at = column; at < key.waiting.size(); at += dimension_) key.waiting[at] = {};
  for (std::size_t at = column; at < key.rivals.size(); at += dimension_) key.rivals[at] = {};
  const bool young = blends_[column].learned() < young_rows;
  for (std::size_t at = column; at < intervals_.size(); at += dimension_) {
    key.spreads[at] = intervals_[at].spread = missing;
    if (!young) continue;
    intervals_[at] = new_interval_;
    corrections_[at] = {};
    if (at < blends_.size()) blends_[at] = new_blend_;
  }
  if (young) {
    scorecards_[column].start_again();
  }
  if (regressor_.summary().learned < young_rows) regressor_.reset();
  scorecards_[column].count_glitch();
}

void Model::judge_lead(KeyState& key, std::size_t lead, std::size_t place) {
  const bool at_horizon = lead + 1 == leads_.size();
  for (std::size_t j = 0; j < dimension_; ++j) {
    const Waiting& made = key.waiting[place * dimension_ + j];
    const double reading = counted_[j];
    if (std::isnan(reading)) continue;
    if (at_horizon) {
      const Rivals& rivals = key.rivals[(place - leads_[lead].first_place) * dimension_ + j];
      if (!std::isnan(rivals.last)) scorecards_[j].count(reading, made.value, rivals);
    }
    if (std::isnan(made.origin)) continue;
    if (!std::isnan(made.lower)) {
      const bool under = reading < made.lower;
      const bool over = reading > made.upper;
      intervals_[lead * dimension_ + j].calibrate(under, over, tail_);
    }
    judge_cell(key, lead, j, made);
  }
}

void Model::judge_cell(KeyState& key, std::size_t lead, std::size_t column, const Waiting& made) {
  const std::size_t cell = lead * dimension_ + column;
  const double move = verdicts_[column].clean - made.origin;
  double size = std::abs(move - made.move);
  if (!std::isfinite(size)) return;

  const std::span<Profile> profiles = key.profiles_of(column);
  if (!profiles.empty()) {
    float roughness = 1;
    for (const Profile& profile : profiles) roughness *= profile.roughness(lead);
    size /= roughness;
    if (key.spreads[cell] > 0) {
      const auto ratio = static_cast<float>(std::min(size / key.spreads[cell], wildest_error));
      for (Profile& profile : profiles) profile.roughen(lead, ratio, leads_[lead].rows_per_kept);
    }
  }
  intervals_[cell].measure(saturated(size), key.spreads[cell], leads_[lead].spread_rate);

  if (made.unit == 0) return;
  const double target =
      std::clamp((move - made.blended) / made.unit, -wildest_target, wildest_target);
  // Errors that overlap in time say less than their number, so a far lead needs more of a penalty.
  const double ridge = 2 + static_cast<double>(leads_[lead].places) / 2;
  corrections_[cell].learn(made.terms, made.correction, static_cast<float>(target),
                           {memory_rows_, ridge}, room_);
}

std::span<Proposals> Model::proposals_of(KeyState& key, std::size_t anchor) const {
  // Where there are two anchors, the first has one place.
  const std::size_t lead = anchor == 0 ? 0 : leads_.size() - 1;
  const std::size_t place = anchor + places_[lead].index - leads_[lead].first_place;
  return {&key.proposals[place * dimension_], dimension_};
}

/// Those of the row before, which may have been made from a glitch.
void Model::withdraw_proposals(KeyState& key, std::size_t column) const {
  for (std::size_t anchor = 0; anchor < leads_.anchors().size(); ++anchor) {
    const std::size_t place = anchor + (key.rows - 1) % leads_.anchors()[anchor];
    key.proposals[place * dimension_ + column] = {};
  }
}

void Model::teach_anchors(KeyState& key) {
  const std::size_t horizon = leads_.anchors().back();
  for (std::size_t anchor = 0; anchor < leads_.anchors().size(); ++anchor) {
    const std::size_t rows = leads_.anchors()[anchor];
    const std::span<const Proposals> proposals = proposals_of(key, anchor);
    for (std::size_t j = 0; j < dimension_; ++j) {
      Blend& blend = blends_[anchor * dimension_ + j];
      // The regressor's one example has the moves from a horizon ago to each anchor.
      moves_[anchor * dimension_ + j] =
          blend.tamed(finite_difference(key.recent[horizon - rows][j], key.recent[horizon][j]));
      const double move = finite_difference(key.recent[0][j], key.recent[rows][j]);
      if (!std::isnan(move)) blend.learn(proposals[j], move);
    }
  }
  key.recent.input(horizon, input_);
  regressor_.update(input_, moves_);
}

void Model::issue(KeyState& key) {
  const auto for_tentative = [&](const auto& use) {
    for (std::size_t j = 0; j < dimension_; ++j) {
      if (!std::isnan(verdicts_[j].tentative)) use(j, verdicts_[j].tentative);
    }
  };
  for_tentative([&](std::size_t j, double reading) { key.recent.set(0, j, reading); });
  key.recent.input(0, input_);
  for_tentative([&](std::size_t j, double /*reading*/) { key.recent.set(0, j, missing); });
  regressor_.predict(input_, moves_);

  for (std::size_t j = 0; j < dimension_; ++j) {
    if (std::isnan(verdicts_[j].tentative)) {
      issue_column(key, j, key.memories[j]);
    } else {
      ColumnMemory memory = key.memories[j];
      memory.observe(verdicts_[j].tentative);
      issue_column(key, j, memory);
    }
  }
}

void Model::issue_column(KeyState& key, std::size_t column, const ColumnMemory& memory) {
  for (std::size_t anchor = 0; anchor < leads_.anchors().size(); ++anchor) {
    double& move = moves_[anchor * dimension_ + column];
    const Proposals& proposals = proposals_of(key, anchor)[column] = propose(memory, move);
    move = blends_[anchor * dimension_ + column].move(proposals);
    if (!std::isfinite(move)) move = 0;
  }
  // Three short loops over the leads overlap their steps better than one long one.
  const std::span<const Profile> profiles = key.profiles_of(column);
  const bool wakes = key.rows * waking_share % Lead::whole_share < waking_share;
  const bool rests = leads_.size() == 1 && !wakes && corrections_[column].resting();
  double unit = 0;
  drafts_[0].roughness = 1;
  if (!rests || !profiles.empty()) {
    const Outlook outlook(memory, profiles);
    unit = outlook.unit();
    for (std::size_t lead = 0; lead < leads_.size(); ++lead) {
      const double blended = moves_[leads_[lead].anchor * dimension_ + column];
      Draft& draft = drafts_[lead];
      draft.roughness = outlook.look(lead, leads_[lead].distance, blended, draft.terms);
    }
  }
  for (std::size_t lead = 0; lead < leads_.size(); ++lead) {
    const Correction& correction = corrections_[lead * dimension_ + column];
    Draft& draft = drafts_[lead];
    draft.correction = rests ? 0 : correction.predict(draft.terms);
    draft.unit = wakes || !correction.resting() ? unit : 0;
    draft.move = correction.trust() * draft.correction * unit;
  }
  publish(key, column, memory.age);

  const Lead& horizon = leads_.horizon();
  Rivals& rivals = key.rivals[(places_.back().index - horizon.first_place) * dimension_ + column];
  rivals = {.last = counted_[column]};
  for (std::size_t c = 0; c < profiles.size(); ++c) {
    const float last = profiles[c].ahead(horizon.distance, 0).slot->last;
    rivals.seasonal[c] = profiles[c].reading_of(last) + (key.guards[column].level() - memory.last);
  }
}

void Model::publish(KeyState& key, std::size_t column, double age) {
  const double level = key.guards[column].level();
  const double origin = verdicts_[column].clean;
  for (std::size_t lead = 0; lead < leads_.size(); ++lead) {
    const std::size_t cell = lead * dimension_ + column;
    const Draft& draft = drafts_[lead];
    const Interval& interval = intervals_[cell];
    const bool anchors = lead == 0 || lead + 1 == leads_.size();
    const double blended = anchors ? moves_[leads_[lead].anchor * dimension_ + column] : 0;
    double spread = std::isnan(key.spreads[cell]) ? interval.spread : key.spreads[cell];
    spread *= draft.roughness;
    // While readings are missing, the interval widens as it would for a random walk.
    if (age > 0) spread *= std::sqrt(1 + age / leads_[lead].distance);
    double value = level + (blended + draft.move);
    double lower = value - interval.below * spread;
    double upper = value + interval.above * spread;
    if (!std::isfinite(upper - lower)) {
      value = saturated(value);
      lower = saturated(value - interval.below * spread);
      upper = saturated(value + interval.above * spread);
    }
    key.values[cell] = value;
    key.lowers[cell] = lower;
    key.uppers[cell] = upper;
    if (!places_[lead].kept) continue;
    Waiting& made = key.waiting[places_[lead].index * dimension_ + column];
    made.value = value;
    made.lower = lower;
    made.upper = upper;
    made.origin = origin;
    made.blended = blended;
    made.move = blended + draft.move;
    made.unit = draft.unit;
    if (draft.unit == 0) continue;
    made.terms = draft.terms;
    made.correction = draft.correction;
  }
}

void Model::unsettle(std::size_t column) {
  for (std::size_t at = column; at < corrections_.size(); at += dimension_) {
    corrections_[at].unsettle();
  }
}

ColumnAccuracy Model::accuracy(std::size_t column) const {
  ColumnAccuracy accuracy = scorecards_[column].accuracy();
  const Interval& interval = intervals_[intervals_.size() - dimension_ + column];
  if (interval.judged > 0) {
    accuracy.coverage =
        static_cast<double>(interval.covered) / static_cast<double>(interval.judged);
  }
  return accuracy;
}

void Model::persist(state::Archive& archive) {
  archive.field("regressor", regressor_);
  archive.field("blends", blends_, new_blend_);
  archive.require(regressor_.dimension() == input_.size() &&
                      regressor_.outputs() == moves_.size() && blends_.size() == moves_.size(),
                  "a forecaster's parts must have its columns");
  archive.records("corrections", std::span(corrections_),
                  [](Correction& each, auto visit) { Correction::members(each, visit); });
  archive.records("intervals", std::span(intervals_),
                  [](Interval& each, auto visit) { Interval::members(each, visit); });
  archive.records("scorecards", std::span(scorecards_),
                  [](Scorecard& each, auto visit) { Scorecard::members(each, visit); });
}

}  // namespace pairstream::forecasting
