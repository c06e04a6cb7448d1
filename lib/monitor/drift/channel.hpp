#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>

#include "monitor/drift/reference.hpp"

namespace pairstream::drift {

TUNE(surprise_per_scale, 0.693);
TUNE(gradual_share, 0.3);
TUNE(gradual_blocks, 12);
TUNE(lasting_share, 0.25);
TUNE(lasting_blocks, 3);
TUNE(lasting_scales, 2);

inline constexpr std::size_t window_blocks = 4;

/// How hard a channel is to alarm.
struct Strictness {
  float surprise = 0;     ///< -log of the chance that one window of the finest scale may pass by.
  float fading = 0;       ///< The share of a peak that one of the finest blocks forgets.
  float floor = 0;        ///< A smaller change is not worth an alarm, however certain it is.
  float grain = 0;        ///< What a few discrete events add to one of the finest windows.
  bool learning = false;  ///< The values are known to be good.
};

/// A window's deviation as a multiple of its limit. Over one, it is an alarm.
struct Excess {
  float ratio = 0;
  std::size_t scale = 0;
};

/// The newest `blocks` blocks of a scale.
struct Stretch {
  std::size_t scale = 0;
  std::size_t blocks = window_blocks;

  /// In blocks of the finest scale.
  [[nodiscard]] std::uint64_t length() const { return std::uint64_t{blocks} << scale; }
};

/// One series of block means, watched at `Scales` window lengths at once.
///
/// Two blocks of a scale make one of the next. A scale keeps two windows: the newer is under test
/// and the older is learned. What is learned becomes trusted only when the series crosses its
/// trusted mean, so wander that comes back widens the limits and a one-way departure never does.
template <std::size_t Scales>
class Channel {
 public:
  /// Returns whether a window has passed its limit. Cost: two scales on average.
  bool add(double value, const Strictness& strictness) {
    if (blocks_++ == 0 && scales_[0].learned.count == 0) origin_ = value;
    float block = narrow(value - origin_);
    bool passed = false;
    for (std::size_t k = 0; k < Scales; ++k) {
      Scale& scale = scales_[k];
      const float dropped = scale.push(block);
      const std::uint64_t filled = blocks_ >> k;
      if (filled > scale.blocks.size()) learn(k, dropped, strictness);
      if (filled >= window_blocks && scale.trusted.is_far(deviation(k))) [[unlikely]] {
        passed = passed || (excess_at(k, strictness) > 1 && is_lasting(k));
      }
      if (filled % 2 != 0) break;
      block = (scale.blocks[0] + scale.blocks[1]) / 2;
    }
    return passed && !strictness.learning;
  }

  /// Starts a new regime with no past. If `keep_as_home`, the one that ends is the first baseline.
  void restart(bool keep_as_home) {
    if (keep_as_home) home_origin_ = origin_;
    for (Scale& scale : scales_) scale = {.home = keep_as_home ? scale.trusted : scale.home};
    blocks_ = 0;
  }

  /// Returns to the first baseline. If `absorb`, the regime that ends becomes part of it.
  void go_home(bool absorb) {
    for (Scale& scale : scales_) {
      if (absorb) scale.home.pool(scale.learned, narrow(origin_ - home_origin_));
      scale = {.learned = scale.home, .trusted = scale.home};
    }
    origin_ = home_origin_;
    blocks_ = 0;
  }

  [[nodiscard]] std::uint64_t blocks() const { return blocks_; }
  [[nodiscard]] bool has(Stretch stretch) const { return blocks_ >= stretch.length(); }
  [[nodiscard]] double mean_of(Stretch stretch) const {
    return origin_ + scales_[stretch.scale].mean(0, stretch.blocks);
  }

  [[nodiscard]] const Reference& trusted(std::size_t k) const { return scales_[k].trusted; }
  [[nodiscard]] const Reference& home(std::size_t k) const { return scales_[k].home; }
  [[nodiscard]] double trusted_mean(std::size_t k = 0) const { return origin_ + trusted(k).mean; }
  [[nodiscard]] double home_mean(std::size_t k = 0) const { return home_origin_ + home(k).mean; }

  /// Infinite until the reference is armed.
  [[nodiscard]] static float limit(const Reference& reference, std::size_t k,
                                   const Strictness& strictness) {
    if (!reference.armed()) return std::numeric_limits<float>::infinity();
    // Each scale has an equal share of the false alarms, and half the windows of the one before.
    const float surprise = std::max(strictness.surprise - surprise_per_scale * k, 0.F);
    const float limit = reference.limit(surprise) + strictness.grain / (1U << k);
    return std::max({limit, strictness.floor, std::numeric_limits<float>::min()});
  }

  [[nodiscard]] float excess_at(std::size_t k, const Strictness& strictness) const {
    return has({k}) ? std::abs(deviation(k)) / limit(trusted(k), k, strictness) : 0;
  }

  [[nodiscard]] Excess strongest(const Strictness& strictness) const {
    Excess best;
    for (std::size_t k = 0; k < Scales; ++k) {
      if (const float ratio = excess_at(k, strictness); ratio > best.ratio) best = {ratio, k};
    }
    return best;
  }

  /// The newest window's distance from the first baseline, as a multiple of that one's limit.
  [[nodiscard]] float home_excess(std::size_t k, const Strictness& strictness) const {
    return narrow(std::abs(mean_of({k}) - home_mean(k))) / limit(home(k), k, strictness);
  }

  /// The finest scale at which the first baseline shows up a change of this size, or else the one
  /// that comes nearest.
  [[nodiscard]] std::size_t scale_that_shows(double size, const Strictness& strictness) const {
    std::size_t best = 0;
    float tightest = limit(home(0), 0, strictness);
    for (std::size_t k = 1; k < Scales && tightest > size; ++k) {
      if (const float next = limit(home(k), k, strictness); next < tightest) {
        tightest = next;
        best = k;
      }
    }
    return best;
  }

  /// The stretch over which a step best explains the deviation at scale k, by likelihood.
  [[nodiscard]] Stretch changed_stretch(std::size_t k) const {
    Stretch best{k};
    double best_fit = 0;
    for (std::size_t j = 0; j <= k; ++j) {
      for (Stretch next{j, 1}; next.blocks <= 2 * window_blocks && has(next); ++next.blocks) {
        const double step = mean_of(next) - trusted_mean(k);
        if (const double fit = step * step * next.length(); fit > best_fit) {
          best_fit = fit;
          best = next;
        }
      }
    }
    return best;
  }

  /// The finest blocks since the series last crossed its mean, if it has crept and not jumped.
  [[nodiscard]] std::optional<std::uint64_t> creep(std::size_t k) const {
    const Scale& scale = scales_[k];
    const float before = scale.mean(window_blocks, window_blocks) - scale.trusted.mean;
    if (scale.uncrossed < gradual_blocks - window_blocks || before / deviation(k) < gradual_share) {
      return std::nullopt;
    }
    return (std::uint64_t{scale.uncrossed} + 2 * window_blocks) << k;
  }

 private:
  struct Scale {
    std::array<float, 2 * window_blocks> blocks{};  ///< Newest first.
    Reference learned{};
    Reference trusted{};
    Reference home{};             ///< The first baseline, while the series is away from it.
    std::uint32_t uncrossed = 0;  ///< Windows learned since `trusted` was.

    /// Returns the block that makes way.
    float push(float block) {
      const auto old = blocks;
      blocks = {block, old[0], old[1], old[2], old[3], old[4], old[5], old[6]};
      return old.back();
    }
    [[nodiscard]] float mean(std::size_t first, std::size_t count) const {
      const auto from = blocks.begin() + first;
      return std::accumulate(from, from + count, 0.F) / static_cast<float>(count);
    }
  };

  /// To a float whose square is finite.
  static float narrow(double value) { return static_cast<float>(std::clamp(value, -1e18, 1e18)); }

  [[nodiscard]] float deviation(std::size_t k) const {
    return scales_[k].mean(0, window_blocks) - scales_[k].trusted.mean;
  }

  /// Whether most of a short window deviates, so that a burst of a few rows raises nothing.
  [[nodiscard]] bool is_lasting(std::size_t k) const {
    const Scale& scale = scales_[k];
    const float whole = deviation(k);
    const auto deviates = [&](float block) {
      return (block - scale.trusted.mean) / whole > lasting_share;
    };
    return k >= lasting_scales ||
           std::count_if(scale.blocks.begin(), scale.blocks.begin() + window_blocks, deviates) >=
               lasting_blocks;
  }

  void learn(std::size_t k, float dropped, const Strictness& strictness) {
    Scale& scale = scales_[k];
    const float window = scale.mean(window_blocks, window_blocks);
    const float change = (scale.blocks[window_blocks] - dropped) / window_blocks;
    const float side = window - scale.trusted.mean;
    scale.learned.learn(window, change, 1 - strictness.fading * (1U << k));
    const bool crossed = side * (side - change) <= 0;
    const bool unsettled = !scale.trusted.armed() || scale.trusted.freedom() < settled_freedom;
    if (crossed || unsettled || strictness.learning) {
      scale.trusted = scale.learned;
      scale.uncrossed = 0;
    } else {
      ++scale.uncrossed;
    }
  }

  double origin_ = 0;  ///< Values are kept as floats relative to their regime's first.
  double home_origin_ = 0;
  std::uint64_t blocks_ = 0;  ///< Since the regime began or resumed.
  std::array<Scale, Scales> scales_{};
};

}  // namespace pairstream::drift
