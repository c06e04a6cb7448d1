#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "monitor/drift/context.hpp"
#include "monitor/drift/extremes.hpp"
#include "monitor/drift/intake.hpp"
#include "monitor/drift/regimes.hpp"
#include "monitor/footprint.hpp"
#include "pairstream/drift_monitor.hpp"
#include "simd/lane_table.hpp"

namespace pairstream::drift {

/// Watches three features of every sensor: its level, its roughness (squared steps) and its spread
/// (squared swings, which are distances from the recent mean).
class SensorWatch {
 public:
  enum Feature : std::size_t { level, roughness, spread };

  /// A sensor's first baseline, while it is away from it.
  struct Home {
    double mean = 0;
    double sigma = 0;
    double origin = 0;
    double per_unit = 0;  ///< Zero if the sensor was constant.
    bool is_discrete = false;
    float wildness = 0;  ///< As in simd::feature_field, like the next.
    float steps = 0;
  };

  /// How noisy a sensor is. It is used one review late, so a change cannot widen its own limit.
  struct Noise {
    float swing_power = 0;
    float wildness = 0;  ///< The share of steps past the cap, beyond a Gaussian sensor's.
  };

  struct Sensor {
    Intake intake;
    Extremes extremes;
    Noise noise;
    Noise next_noise;
    std::uint64_t review_at = 0;  ///< A count of the regime's values; zero before its first.
    float first_level = 0;        ///< Of the regime, in its units.
    /// Zero unless the regime has had a gradual change. That change is assumed to continue up to
    /// this count of values.
    std::uint64_t creeping_until = 0;
    std::uint64_t gaps = 0;          ///< Rows in the short gaps since their share was last taken.
    std::uint64_t gaps_counted = 0;  ///< The count of readings at that time.
    Home home;
  };

  SensorWatch(std::size_t dimension, const Context& context);

  /// Requires: checked rows, and a block of them at most.
  void update(Rows block, const Context& context, News& news);
  /// Tests the newest readings without waiting for a full window, since no more will come.
  void finish(const Context& context, News& news) const;
  /// Marks a break, so that no long window spans it.
  void interrupt();
  /// Requires: a checked map.
  void inherit(const SensorWatch& old, ColumnMap columns);

  /// The share of the rows since the last call that lay in short gaps; nothing if none was read.
  [[nodiscard]] std::optional<float> take_gap_share(std::size_t j);
  /// A bit for each row since the last call: whether the sensor lay above, and whether below, its
  /// recent mean. Requires: a call every 24 rows at least.
  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> take_sides(std::size_t j);

  [[nodiscard]] std::size_t dimension() const { return sensors_.size(); }
  [[nodiscard]] bool armed(std::size_t j) const;
  [[nodiscard]] bool has_baseline(std::size_t j) const { return away(j) || armed(j); }
  /// The sensor's largest deviation as a multiple of its limit. Over one is an alarm.
  [[nodiscard]] float strength(std::size_t j, const Context& context) const {
    return strongest(j, all_scales, context).excess;
  }
  /// In readings; zero until it is armed.
  [[nodiscard]] std::uint64_t longest_window(std::size_t j) const;
  /// All but the state, which depends on what has been reported.
  [[nodiscard]] SensorSummary summary(std::size_t j, const Context& context) const;

  void locate(Footprint& footprint) const;
  void persist(state::Archive& archive);

 private:
  static constexpr std::size_t all_scales = SIZE_MAX;
  /// A regime's first review comes as soon as it has two windows.
  static constexpr std::uint64_t first_review = 40;

  // sensor_watch.cpp: processing a block, and changes of regime.
  void take_slowly(std::size_t j, Rows block, float jump_power, const Context& context, News& news);
  void act_on(const Taken& taken, std::size_t j, const Context& context, News& news);
  void advance_windows(const Context& context);
  void test_windows(const Context& context, News& news);
  void test_jump(std::size_t j, const Context& context, News& news);
  void test_returns(News& news);
  void go_home(std::size_t j, News& news);
  void return_to_rest(std::size_t j, const Context& context, News& news);
  void leave(const Finding& finding, std::size_t feature, float before, float after,
             const Context& context, News& news);
  void restart(std::size_t j);
  void reopen(std::size_t j);
  void start_features(std::size_t j, float move_power, float moves);

  // sensor_limits.cpp: how far each feature may go.
  [[nodiscard]] static Rules common_rules(const Context& context);
  [[nodiscard]] Rules rules(std::size_t j, const Context& context) const;
  [[nodiscard]] Alarm strongest(std::size_t j, std::size_t scales, const Context& context) const;
  [[nodiscard]] float jump_limit(std::size_t j, const Context& context) const;
  [[nodiscard]] double detectable_shift(std::size_t j, const Context& context) const;

  // sensor_review.cpp: periodic checks.
  void review(std::size_t j, const Context& context, News& news);
  [[nodiscard]] bool has_trended(std::size_t j, const Context& context) const;
  void accept_trend(std::size_t j, const Context& context, News& news);
  void forget(std::size_t j);

  // state_change.cpp: steps that may be a young stream's first change of operating state.
  [[nodiscard]] bool is_held_back(const Finding& finding, const Context& context);
  [[nodiscard]] bool has_company(std::size_t j) const;
  [[nodiscard]] bool has_held(std::size_t j, std::uint64_t length) const;
  [[nodiscard]] float step_variance(std::size_t j) const;

  // sensor_report.cpp: describing a change.
  [[nodiscard]] Finding describe_alarm(std::size_t j, const Alarm& alarm,
                                       const Context& context) const;
  [[nodiscard]] Finding describe_level(std::size_t j, double before, double after,
                                       std::uint64_t length, const Context& context) const;
  [[nodiscard]] Finding describe_size(std::size_t j, std::size_t feature, std::uint64_t length,
                                      const Context& context) const;
  [[nodiscard]] Finding describe_stuck(std::size_t j, const Context& context) const;
  [[nodiscard]] Finding describe_left_rest(std::size_t j, const Context& context) const;
  [[nodiscard]] Finding begin_finding(std::size_t j, std::uint64_t length,
                                      const Context& context) const;
  [[nodiscard]] Home present_baseline(std::size_t j, const Context& context) const;
  [[nodiscard]] double sigma(std::size_t j) const;
  [[nodiscard]] double distance_from(const Home& baseline, std::size_t j) const;

  [[nodiscard]] multiscale::Series series(std::size_t j, std::size_t feature) const {
    return regimes_.series(j, feature);
  }
  [[nodiscard]] bool away(std::size_t j) const { return regimes_.departure(j) != nullptr; }
  [[nodiscard]] Conversion conversion(std::size_t j) const;

  std::array<multiscale::Screen, most_features> screens_;
  std::vector<Sensor> sensors_;
  simd::LaneTable memory_;
  Regimes regimes_;
  std::uint64_t state_changed_at_ = 0;  ///< The onset of the first steps that were held back.
  simd::LaneTable block_;               ///< Scratch, like the next.
  std::vector<std::size_t> suspects_;
};

}  // namespace pairstream::drift
