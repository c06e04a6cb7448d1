#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "monitor/drift/windows.hpp"

namespace pairstream::drift {

/// How hard a channel is to alarm.
struct Strictness {
  float surprise = 0;     ///< -log of the share of false alarms that one of the finest windows has.
  float skew = 0;         ///< More surprise, for a feature that is far from Gaussian at any length.
  float floor = 0;        ///< A smaller change is not worth an alarm, however certain it is.
  float grain = 0;        ///< What a few discrete events add to one of the finest windows.
  bool habitual = false;  ///< The regimes that the series has been through are being learned.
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

/// A view of one feature's windows, which judges them.
template <std::size_t Features, std::size_t Scales>
class Channel {
 public:
  Channel(const Windows<Features, Scales>& windows, std::size_t feature)
      : windows_(&windows), feature_(feature) {}

  /// Of the newest window from the trusted mean.
  [[nodiscard]] float deviation(std::size_t k) const { return scale(k).deviation()[feature_]; }
  /// For how many windows it has stayed on one side of that mean.
  [[nodiscard]] std::size_t uncrossed(std::size_t k) const { return scale(k).uncrossed[feature_]; }
  [[nodiscard]] bool has(Stretch stretch) const { return windows_->blocks >= stretch.length(); }

  [[nodiscard]] double mean_of(Stretch stretch) const {
    double sum = 0;
    for (std::size_t b = 0; b < stretch.blocks; ++b)
      sum += scale(stretch.scale).blocks[b][feature_];
    return bounds().origin + sum / stretch.blocks;
  }

  [[nodiscard]] Reference reference(Against regime, std::size_t k) const {
    return (regime == Against::home ? scale(k).home : scale(k).trusted)[feature_];
  }
  [[nodiscard]] double centre(Against regime, std::size_t k = 0) const {
    return (regime == Against::home ? bounds().home_origin : bounds().origin) +
           reference(regime, k).mean;
  }

  /// The deviation of a window that is an alarm. Infinite until the reference is armed.
  [[nodiscard]] float limit(Against regime, std::size_t k, const Strictness& strictness) const {
    if (!reference(regime, k).armed()) return std::numeric_limits<float>::infinity();
    const auto length = static_cast<float>(1U << k);
    float surprise = strictness.surprise - surprise_per_log_length * std::log(length);
    if (regime == Against::present && reference(Against::home, 0).armed())
      surprise += further_change_surprise;
    const float skew = strictness.skew + short_window_skew / std::sqrt(length);
    // As in Bernstein's inequality, rare large events add a term that falls as 1 / length. A new
    // regime has not met its rare events yet, so those of the first baseline count too.
    float rare = strictness.grain;
    for (std::size_t j = 0; j <= k; ++j) {
      const float overshoot =
          std::max(reference(regime, j).overshoot(), reference(Against::home, j).overshoot());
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
      distance = std::min(distance, std::max({bounds().lowest - now, now - bounds().highest, 0.0}));
    }
    return narrow(distance) / limit(regime, k, strictness);
  }

  /// Whether the newest window of scale k is an alarm.
  [[nodiscard]] bool passes(std::size_t k, const Strictness& strictness) const {
    return std::abs(deviation(k)) > strictness.floor &&
           excess(Against::present, k, strictness) > 1 &&
           (k >= short_scales || scale(k).deviates_throughout(feature_));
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
      if (scale(j).has_crept_towards(feature_, deviation(k))) return j;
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

  [[nodiscard]] const Scale<Features>& scale(std::size_t k) const { return windows_->scales[k]; }
  [[nodiscard]] const auto& bounds() const { return windows_->bounds[feature_]; }

  const Windows<Features, Scales>* windows_;
  std::size_t feature_;
};

}  // namespace pairstream::drift
