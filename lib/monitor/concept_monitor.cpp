#include "pairstream/concept_monitor.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/checks.hpp"
#include "fields/drift.hpp"
#include "monitor/multiscale/series.hpp"
#include "monitor/outcome_sample.hpp"
#include "state/archive.hpp"
#include "state/kinds.hpp"

namespace pairstream {
namespace {

/// Partners (earlier rows that each new row is paired with) kept for each class. More would take
/// memory without making a window's concordance more precise.
constexpr std::size_t concept_partners = 64;
/// Partners are replaced over about this many rows, so their sampling error averages out in the
/// longer windows.
constexpr std::uint64_t partner_horizon = 384;
/// A row is weighted by the share of the stream that it can be paired with, so a rare outcome
/// lengthens the blocks. Windows have a total weight from 32 to 16,384.
constexpr multiscale::Layout concept_layout{.block_length = 8, .scales = 10};
/// The first blocks are skipped, because the model is new and there are few partners.
constexpr std::uint64_t settling_blocks = 8;
/// A smaller fall in concordance is within the partners' sampling error, and not worth relearning.
constexpr float smallest_fall = 0.06F;
/// Every window enters the reference at once, and later ones weigh more, since a new model is still
/// improving.
constexpr multiscale::Learning concept_learning{
    .settled_freedom = 1e9F, .most_windows = 8192, .recency = 2};

/// The scores are watched too, because a pure concept drift leaves them unchanged. If they have
/// moved, the readings have changed, and a model may do worse on other readings without any concept
/// drift. Only a reversed order then counts as a drift. This applies to a window whose scores
/// exceed the surprise (-log probability) `doubtful_scores`, and for `blocks_after_move` blocks
/// after one exceeds `moved_scores`.
constexpr float doubtful_scores = 4.5F;
constexpr float moved_scores = 12.5F;
constexpr std::uint64_t blocks_after_move = 512;

/// Of each block: the share of pairs that the scores order wrongly, and the mean score.
enum ConceptSeries : std::size_t { discordance, score_level, concept_series };

}  // namespace

void ConceptOptions::validate() const {
  require_between("false_alarm_rows", false_alarm_rows, 100, 1e15);
}

struct ConceptMonitor::Impl {
  ConceptOptions options;
  std::uint64_t calls = 0;
  std::uint64_t rows = 0;
  std::uint64_t drifts = 0;
  std::uint64_t blocks = 0;  ///< Since the last drift.
  bool ready = false;
  OutcomeSample partners{concept_partners, partner_horizon};
  double block_weight = 0;
  std::array<double, concept_series> block_sums{};
  double first_score = missing;  ///< Since the last drift.

  std::uint64_t moved_until = 0;  ///< In ticks(). Until then, only a reversal is a drift.
  multiscale::Windows windows{concept_series, concept_layout};
  /// For each scale, the first row of each of its last few blocks, in a ring.
  std::array<std::uint64_t, concept_layout.scales * multiscale::kept_blocks> starts{};
  std::vector<std::size_t> suspects;  ///< Scratch.
  std::vector<Event> events;

  explicit Impl(const ConceptOptions& chosen) : options(chosen) { options.validate(); }

  void add(double score, Outcome outcome, std::uint64_t row) {
    ++rows;
    const auto [concordance, share] = partners.compare_and_add(score, outcome);
    if (std::isnan(first_score)) first_score = score;
    if (block_weight == 0) begin_block(row);

    block_weight += share;
    block_sums[discordance] += share * (1 - concordance);
    block_sums[score_level] += share * std::clamp(score - first_score, -1e15, 1e15);

    if (block_weight >= concept_layout.block_length) end_block(row);
  }

  /// Blocks that have gone to the windows.
  [[nodiscard]] std::uint64_t ticks() const { return blocks - std::min(blocks, settling_blocks); }
  /// Of block `number` of scale k, counting from zero.
  [[nodiscard]] std::uint64_t& start(std::size_t k, std::uint64_t number) {
    return starts[k * multiscale::kept_blocks + number % multiscale::kept_blocks];
  }

  void begin_block(std::uint64_t row) {
    for (std::size_t k = 0; k < concept_layout.scales && ticks() % (1U << k) == 0; ++k)
      start(k, ticks() >> k) = row;
  }

  void end_block(std::uint64_t row) {
    const double weight = std::exchange(block_weight, 0);
    const auto sums = std::exchange(block_sums, {});
    if (++blocks <= settling_blocks) return;
    for (std::size_t s = 0; s < concept_series; ++s)
      windows.put(s, static_cast<float>(sums[s] / weight));
    suspects.clear();
    windows.advance(ticks(), concept_learning, {}, suspects);
    for (std::size_t k = 0; k < concept_layout.scales && ticks() % (1U << k) == 0; ++k)
      judge(k, row);
  }

  void judge(std::size_t k, std::uint64_t row) {
    const multiscale::Series wrong(windows, discordance);
    if (!wrong.has({k})) return;
    if (scores_are_far(k, moved_scores)) moved_until = ticks() + blocks_after_move;
    const float usual = wrong.reference(k).mean;
    const float now = wrong.mean({k});
    if (ready && now < usual + smallest_fall) return;
    const float limit = wrong.limit(k, true, strictness(k));
    const bool moved = ticks() < moved_until || scores_are_far(k, doubtful_scores);
    if (now > (moved ? std::max(usual, 0.5F) : usual) + limit) {
      raise(k, row);
    } else if (!ready && usual + limit < 0.5F) {
      // Ready once a fall to 0.5 would be detected, which is what a reversed order first gives.
      ready = true;
      events.push_back({row, ReadyEvent{Monitor::concept_drift}});
    }
  }

  [[nodiscard]] multiscale::Strictness strictness(std::size_t k) const {
    // Widen the limit if successive windows are strongly correlated, since the reference then
    // understates their range.
    const multiscale::Reference usual = multiscale::Series(windows, discordance).reference(k);
    const float likeness =
        usual.variance > 2 * usual.stride ? usual.variance / (2 * usual.stride) : 1;
    return {.surprise = static_cast<float>(std::log(options.false_alarm_rows)) - 2,
            .surprise_per_log_length = 1,
            .widening = std::sqrt(std::sqrt(likeness)),
            .grain = 4,
            .floor = smallest_fall,
            .shape = multiscale::Shape::share};
  }

  [[nodiscard]] bool scores_are_far(std::size_t k, float surprise) const {
    const multiscale::Series scores(windows, score_level);
    const float deviation = scores.deviation({k});
    // The first test is a cheap filter for the second.
    return deviation * deviation > 2 * surprise * scores.reference(k).variance &&
           std::abs(deviation) > scores.limit(k, true, {.surprise = surprise});
  }

  /// What follows a drift is the new normal, so one change gives one alarm.
  void raise(std::size_t k, std::uint64_t row) {
    const multiscale::Series wrong(windows, discordance);
    const multiscale::Reference usual = wrong.reference(k);
    const std::uint64_t onset = start(k, (ticks() >> k) - multiscale::window_blocks);
    const double sigma = std::sqrt(wrong.reference(0).variance);
    events.push_back({row, DriftEvent{.kind = DriftKind::concept_drift,
                                      .sensors = {},
                                      .onset = onset >= 1 && onset < row ? onset : row,
                                      .before = 1 - usual.mean,
                                      .after = 1 - wrong.mean({k}),
                                      .severity = wrong.deviation({k}) / std::max(sigma, 0.01)}});
    ++drifts;
    ready = false;
    blocks = 0;
    first_score = missing;
    moved_until = 0;
    for (std::size_t s = 0; s < concept_series; ++s) windows.restart(s);
    partners = OutcomeSample(concept_partners, partner_horizon);
  }

  void persist(state::Archive& archive) {
    archive.field("calls", calls);
    archive.field("rows", rows);
    archive.field("drifts", drifts);
    archive.field("blocks", blocks);
    archive.field("ready", ready);
    archive.field("partners", partners);
    archive.field("block_weight", block_weight);
    archive.field("block_sums", std::span(block_sums));
    archive.field("first_score", first_score);
    archive.field("moved_until", moved_until);
    archive.field("windows", windows.table().values());
    archive.field("starts", std::span(starts));
  }
};

ConceptMonitor::ConceptMonitor(const ConceptOptions& options) : impl_(std::in_place, options) {}

std::span<const Event> ConceptMonitor::update(double score, Outcome outcome,
                                              std::optional<std::uint64_t> row) {
  if (std::isinf(score)) throw InvalidInput("a score is infinite; pass NaN for a missing one");
  check_outcome(outcome.value);
  impl_->events.clear();
  ++impl_->calls;
  if (!std::isnan(score) && !std::isnan(outcome.value)) {
    impl_->add(score, outcome, row.value_or(impl_->calls));
  }
  return impl_->events;
}

void ConceptMonitor::reset() { *this = ConceptMonitor(options()); }

const ConceptOptions& ConceptMonitor::options() const { return impl_->options; }

ConceptSummary ConceptMonitor::summary() const {
  const multiscale::Reference shortest = impl_->windows.trusted(discordance, 0);
  return {
      .rows = impl_->rows,
      .ready = impl_->ready,
      .usual_concordance = shortest.count > 0 ? std::optional(1.0 - shortest.mean) : std::nullopt,
      .drifts = impl_->drifts};
}

Bytes ConceptMonitor::save() const { return state::save(*this); }

ConceptMonitor ConceptMonitor::load(ByteView bytes) { return state::load(bytes, ConceptMonitor()); }

void persist(state::Archive& archive, ConceptMonitor& monitor) { archive.configured(monitor); }

}  // namespace pairstream
