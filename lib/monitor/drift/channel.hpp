#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>

#include "monitor/drift/scale.hpp"

namespace pairstream::drift {

/// How hard a channel is to alarm.
struct Strictness {
  float surprise = 0;     ///< -log of the share of false alarms that one of the finest windows has.
  float skew = 0;         ///< More surprise, for a feature that is far from Gaussian at any length.
  float fading = 0;       ///< The share of a peak that one of the finest blocks forgets.
  float floor = 0;        ///< A smaller change is not worth an alarm, however certain it is.
  float grain = 0;        ///< What a few discrete events add to one of the finest windows.
  bool habitual = false;  ///< The regimes that the series has been through are being learned.
  bool learning = false;  ///< Everything is.
};

/// The newest `blocks` blocks of a scale.
struct Stretch {
  std::size_t scale = 0;
  std::size_t blocks = window_blocks;

  /// In blocks of the finest scale.
  [[nodiscard]] std::uint64_t length() const { return std::uint64_t{blocks} << scale; }
};

/// Which regime's reference to go by.
enum class Against { present, home };

/// One series of block means, watched at `Scales` window lengths at once: two blocks of a scale
/// make one of the next.
template <std::size_t Scales>
class Channel {
 public:
  /// Returns whether a window has passed its limit. Cost: two scales on average.
  bool add(double value, const Strictness& strictness) {
    if (blocks_++ == 0 && scales_[0].learned.count == 0) origin_ = value;
    float block = narrow(value - origin_);
    float fading = strictness.fading;
    bool passed = false;
    for (std::size_t k = 0; k < Scales; ++k, fading *= 2) {
      Scale& scale = scales_[k];
      const std::uint64_t filled = blocks_ >> k;
      const float dropped = scale.push(block);
      if (filled > scale.blocks.size()) {
        scale.learn(dropped, 1 - fading, strictness.habitual || strictness.learning,
                    settled_freedom_per_surprise * strictness.surprise);
      }
      if (scale.trusted.is_far(scale.deviation())) [[unlikely]] {
        passed = passed || passes(k, strictness);
      }
      if (filled % 2 != 0) break;
      block = (scale.blocks[0] + scale.blocks[1]) / 2;
    }
    return passed;
  }

  /// Starts a new regime with no past. If `keep_as_home`, the one that ends is the first baseline.
  void restart(bool keep_as_home) {
    end_regime();
    if (keep_as_home) home_origin_ = origin_;
    for (Scale& scale : scales_) scale = {.home = keep_as_home ? scale.trusted : scale.home};
  }

  /// Takes up the first baseline again.
  void go_home() {
    end_regime();
    origin_ = home_origin_;
    for (Scale& scale : scales_) scale = {.learned = scale.home, .trusted = scale.home};
  }

  /// After a break in the series, so that no window spans it.
  void interrupt() { blocks_ = 0; }

  /// Since the regime began or was taken up again.
  [[nodiscard]] std::uint64_t blocks() const { return blocks_; }
  [[nodiscard]] const Scale& scale(std::size_t k) const { return scales_[k]; }
  [[nodiscard]] bool has(Stretch stretch) const { return blocks_ >= stretch.length(); }

  [[nodiscard]] double mean_of(Stretch stretch) const {
    const auto newest = scales_[stretch.scale].blocks.begin();
    return origin_ + std::accumulate(newest, newest + stretch.blocks, 0.0) / stretch.blocks;
  }

  [[nodiscard]] const Reference& reference(Against regime, std::size_t k) const {
    return regime == Against::home ? scales_[k].home : scales_[k].trusted;
  }
  [[nodiscard]] double centre(Against regime, std::size_t k = 0) const {
    return (regime == Against::home ? home_origin_ : origin_) + reference(regime, k).mean;
  }

  /// The deviation of a window that is an alarm. Infinite until the reference is armed.
  [[nodiscard]] float limit(Against regime, std::size_t k, const Strictness& strictness) const {
    if (!reference(regime, k).armed()) return std::numeric_limits<float>::infinity();
    const auto length = static_cast<float>(1U << k);
    float surprise = strictness.surprise - surprise_per_log_length * std::log(length);
    if (regime == Against::present && scales_[0].home.armed()) surprise += further_change_surprise;
    const float skew = strictness.skew + short_window_skew / std::sqrt(length);
    // As in Bernstein's inequality, rare large events add a term that falls as 1 / length. A new
    // regime has not met its rare events yet, so those of the first baseline count too.
    float rare = strictness.grain;
    for (std::size_t j = 0; j <= k; ++j) {
      const float overshoot =
          std::max(reference(regime, j).overshoot(), scales_[j].home.overshoot());
      rare =
          std::max(rare, strictness.grain + tail_weight * overshoot * static_cast<float>(1U << j));
    }
    return std::max({reference(regime, k).limit(std::max(surprise, 0.F), skew) + rare / length,
                     strictness.floor, std::numeric_limits<float>::min()});
  }

  /// The newest window's deviation as a multiple of its limit; zero if it is not full yet.
  [[nodiscard]] float excess(Against regime, std::size_t k, const Strictness& strictness) const {
    if (!has({k})) return 0;
    const double now = mean_of({k});
    double distance = std::abs(now - centre(regime, k));
    if (strictness.habitual && regime == Against::present) {
      distance = std::min(distance, std::max({lowest_ - now, now - highest_, 0.0}));
    }
    return narrow(distance) / limit(regime, k, strictness);
  }

  /// The finest scale whose limit is under `size`, or else the one with the tightest limit.
  [[nodiscard]] std::size_t scale_that_shows(double size, Against regime,
                                             const Strictness& strictness) const {
    std::size_t best = 0;
    float tightest = std::numeric_limits<float>::infinity();
    for (std::size_t k = 0; k < Scales && tightest > size; ++k) {
      if (const float next = limit(regime, k, strictness); next < tightest) {
        tightest = next;
        best = k;
      }
    }
    return best;
  }

  /// The shortest windows, of scale k or more, which show that its deviation crept up.
  [[nodiscard]] std::optional<std::size_t> scale_of_creep(std::size_t k) const {
    for (std::size_t j = k; j < Scales; ++j) {
      if (scales_[j].has_crept_towards(scales_[k].deviation())) return j;
    }
    return std::nullopt;
  }

  /// The stretch over which a step best explains the deviation at scale k, by likelihood.
  [[nodiscard]] Stretch changed_stretch(std::size_t k) const {
    Stretch best{k};
    double best_fit = 0;
    for (std::size_t j = 0; j <= k; ++j) {
      for (Stretch next{j, 1}; next.blocks <= 2 * window_blocks && has(next); ++next.blocks) {
        const double step = mean_of(next) - centre(Against::present, k);
        if (const double fit = step * step * next.length(); fit > best_fit) {
          best_fit = fit;
          best = next;
        }
      }
    }
    return best;
  }

 private:
  /// A burst of a few rows can carry a window of these scales.
  static constexpr std::size_t short_scales = 2;
  /// Longer windows are fewer. 1 would give each scale an equal share of the false alarms; the long
  /// ones get more, since they alone see a small shift in a dependent stream.
  static constexpr float surprise_per_log_length = 1.3F;
  /// The finest windows pay this for not being Gaussian. It wears off as skewness does.
  static constexpr float short_window_skew = 5.5F;
  /// A series that is already known to be away needs more evidence to raise another alarm.
  static constexpr float further_change_surprise = 10;
  /// A heavy tail's next record is seldom more than a few times its last.
  static constexpr float tail_weight = 3;
  /// With fewer degrees of freedom, Student's limit is over twice a Gaussian's.
  static constexpr float settled_freedom_per_surprise = 0.7F;

  /// To a float whose square is finite.
  static float narrow(double value) {
    return static_cast<float>(std::min(std::max(value, -1e18), 1e18));
  }

  [[nodiscard]] bool passes(std::size_t k, const Strictness& strictness) const {
    return !strictness.learning && std::abs(scales_[k].deviation()) > strictness.floor &&
           excess(Against::present, k, strictness) > 1 &&
           (k >= short_scales || scales_[k].deviates_throughout());
  }

  void end_regime() {
    if (blocks_ == 0) return;
    const Reference& regime = scales_[0].learned;
    const double now = mean_of({0, 1});
    lowest_ = std::min({lowest_, now, origin_ + regime.mean - regime.peak});
    highest_ = std::max({highest_, now, origin_ + regime.mean + regime.peak});
    blocks_ = 0;
  }

  double home_origin_ = 0;
  double lowest_ = std::numeric_limits<double>::max();  ///< Of the regimes that have ended.
  double highest_ = std::numeric_limits<double>::lowest();
  double origin_ = 0;  ///< Scales hold floats, relative to their regime's first value.
  std::uint64_t blocks_ = 0;
  std::array<Scale, Scales> scales_{};
};

}  // namespace pairstream::drift
