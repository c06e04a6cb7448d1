#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "monitor/multiscale/windows.hpp"

namespace pairstream::multiscale {

/// How a series' windows are distributed.
enum class Shape {
  level,  ///< Nearly as a Gaussian variable.
  size,   ///< Never negative, and skewed as a variance is.
  share   ///< From zero to one, like a binomial proportion.
};

/// The settings that determine a series' alarm limit.
struct Strictness {
  float surprise = 0;  ///< -log of the chance of a false alarm that a window of 16 values may have.
  /// Surprise removed per e-fold of length, as there are fewer long windows.
  float surprise_per_log_length = 0;
  /// Student's limit matters only while the reference is uncertain, which is temporary, so its
  /// surprise is reduced by `allowance`. It is further reduced by `young_allowance` for each e-fold
  /// by which the reference's count is below 300.
  float allowance = 0;
  float young_allowance = 0;
  float widening = 1;  ///< Multiplies the limit for chance variation.

  float tail_weight = 0;  ///< The limit grows by this times the peak's excess over a Gaussian peak.
  /// As in Bernstein's inequality, rare events add a term that falls as one over the length.
  /// `grain` is what a few quantisation steps add to the sum of a window's values, and `shocks` is
  /// the same for large shocks.
  float grain = 0;
  float shocks = 0;
  float floor = 0;  ///< A smaller change is not worth an alarm, however certain it is.

  Shape shape = Shape::level;
  float dispersion = 0;  ///< The power of a size's overdispersion that widens its upper limit.
  /// A long window of a size that is this many times its mean is an alarm, however little is known.
  float ceiling = std::numeric_limits<float>::infinity();

  /// A window's deviation must exceed the unusual scatter of its blocks, which holds for a lasting
  /// change but not for a burst. A window shorter than this must exceed it by proportionally more.
  /// Zero turns the test off.
  float burst_length = 0;
};

/// The newest `blocks` blocks of a scale.
struct Stretch {
  std::size_t scale = 0;
  std::size_t blocks = window_blocks;
};

/// A stretch, and its deviation as a multiple of its limit. Over one is an alarm.
struct Excess {
  Stretch stretch;
  float times = 0;
};

/// The distance from the reference's mean, upwards or downwards, that a window of `length` values
/// exceeds by chance as rarely as `strictness` requires. Infinite until the reference is armed,
/// except for a size's ceiling.
[[nodiscard]] float limit(const Reference& reference, float length, bool upwards,
                          const Strictness& strictness);

/// A cheap filter that passes every window beyond its limit, for this length of the finest blocks.
[[nodiscard]] Screen screen_for(const Strictness& strictness, std::size_t block_length);

/// A view of one series' windows, which tests each against earlier windows of the same length. The
/// limits therefore adapt to dependence, cycles and wander.
class Series {
 public:
  Series(const Windows& windows, std::size_t series) : windows_(&windows), series_(series) {}

  [[nodiscard]] std::size_t scales() const { return windows_->layout().scales; }
  [[nodiscard]] std::uint64_t length(Stretch stretch) const {
    return (windows_->layout().block_length * stretch.blocks) << stretch.scale;
  }
  [[nodiscard]] bool has(Stretch stretch) const {
    return windows_->filled(series_, stretch.scale) >= static_cast<float>(stretch.blocks);
  }
  [[nodiscard]] float mean(Stretch stretch) const { return mean(stretch.scale, 0, stretch.blocks); }
  /// Of blocks `first` up to `end` of scale k, counting back from the newest.
  [[nodiscard]] float mean(std::size_t k, std::size_t first, std::size_t end) const {
    float sum = 0;
    for (std::size_t b = first; b < end; ++b) sum += windows_->block(series_, k, b);
    return sum / static_cast<float>(end - first);
  }
  /// The variance of the same blocks.
  [[nodiscard]] float scatter(std::size_t k, std::size_t first, std::size_t end) const;

  [[nodiscard]] Reference reference(std::size_t k) const { return windows_->trusted(series_, k); }
  /// For windows as long as `stretch`, which may lie between two scales.
  [[nodiscard]] Reference reference(Stretch stretch) const;
  [[nodiscard]] float deviation(Stretch stretch) const {
    return mean(stretch) - reference(stretch).mean;
  }
  /// For a whole window of scale k.
  [[nodiscard]] float limit(std::size_t k, bool upwards, const Strictness& strictness) const;

  /// The finest scale whose limit is under `size`, or else the one with the tightest limit.
  [[nodiscard]] std::size_t scale_that_shows(float size, bool upwards,
                                             const Strictness& strictness) const;

  /// Zero for a stretch that is not full or not steady.
  [[nodiscard]] float excess(Stretch stretch, const Strictness& strictness) const;
  /// The stretch that is farthest beyond its limit, among the first `scales` scales.
  [[nodiscard]] Excess strongest(std::size_t scales, const Strictness& strictness) const;

  /// The stretch over which a step best explains the deviation of `found`, by likelihood.
  [[nodiscard]] Stretch changed_stretch(Stretch found) const;
  /// If the deviation of `found` grew gradually, the number of values over which it grew.
  [[nodiscard]] std::optional<std::uint64_t> creep_length(Stretch found) const;
  /// The longest stretch that is full and at most `most` values long, or else the shortest.
  [[nodiscard]] Stretch stretch_within(std::uint64_t most) const;

 private:
  [[nodiscard]] bool is_steady(Stretch stretch, float deviation,
                               const Strictness& strictness) const;

  const Windows* windows_;
  std::size_t series_;
};

}  // namespace pairstream::multiscale
