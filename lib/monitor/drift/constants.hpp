#pragma once

namespace pairstream::drift {

/// The drift monitor's tuning constants. They are run-time data only so that
/// `tools/bench.sh drift_constants` can switch each one off and measure its effect.
struct Constants {
  // What is learned: see simd::FeatureCaps and multiscale::Learning.
  float cap_sigmas = 3.5F;
  float streak = 4;
  float settled_freedom = 12;
  float clip_sigmas = 30;
  float restless = 0.3F;

  // Limits for chance variation: see multiscale::Strictness. A surprise is -log of a probability.
  // These are added to the one that `false_alarm_rows` gives.
  float level_surprise = 1.9F;
  float roughness_surprise = 3.1F;
  float spread_surprise = 10;
  float share_surprise = 5.8F;
  float surprise_per_log_length = 1.8F;
  float allowance = 0.8F;
  float young_allowance = 1.2F;  ///< In full for independent readings; less for dependent ones.
  float ceiling = 16;

  // Tails and bursts.
  float tail_weight = 2;
  float dispersion = 0.25F;
  float burst_length = 64;
  /// A level's variance is scaled by its window's relative roughness to this power.
  float noise_weight = 1;
  float chance_events = 8;  ///< Extra steps that a quantised sensor may make in a window by chance.
  /// These three widen the limits in proportion to the share of steps that are past the cap.
  float wild_level = 600;
  float wild_size = 5000;
  float wild_ceiling = 500;

  // Changes that are too small to matter.
  float smallest_shift = 0.27F;  ///< In root mean square swings (distances from the recent mean).
  float smallest_rescaling = 0.25F;  ///< As a share of a variance.
  float smallest_agreement_change = 0.19F;
  float smallest_gap_change = 0.2F;

  // Tests for changes that the windows miss.
  float jump_margin = 1;    ///< A jump must land this many widths outside the recent range.
  float smallest_jump = 7;  ///< It must also be this many root mean square swings long.
  /// A trend test: even a random walk has a larger Reference::freedom() - 1.
  float trend_freedom = 0.15F;
  float stale_range = 1;  ///< Relearn if the recent range is under this many standard deviations.

  // What is reported.
  float young_rows = 1280;  ///< A younger stream may not have shown all of its operating states.
  float habit_share = 0.1F;
  float onset_doubt = 0.25F;  ///< As a share of a finding's age.
  float pause_rows = 32;  ///< Findings in this many rows after an alarm are merged into one event.
};

inline constexpr Constants chosen_constants{};

}  // namespace pairstream::drift
