#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "simd/channels.hpp"
#include "state/archive.hpp"

namespace pairstream::anomaly {

/// Notices when an excursion that kept raising anomalies no longer does, because the limits have
/// risen past it. The user is then told so, once.
class Recurrence {
 public:
  /// An anomaly was raised when this entry of the evidence reached `size`. It is `large` if
  /// Gaussian readings come nowhere near that.
  void note_anomaly(std::size_t measure, float size, bool large, std::uint64_t row) {
    anomalies_ = large ? anomalies_ + 1 : 0;
    measure_ = measure;
    size_ = size;
    row_ = row;
    is_raised_ = true;
  }

  /// An excursion has ended. Returns whether it was like the last few anomalies, yet raised none.
  bool ends_habit(const simd::channels::Evidence& peaks) {
    if (std::exchange(is_raised_, false) || anomalies_ < fewest_anomalies) return false;
    if (peaks[measure_] < similar_share * size_) return false;
    anomalies_ = 0;
    return true;
  }

  /// Of the last anomaly.
  [[nodiscard]] std::uint64_t row() const { return row_; }

  void persist(state::Archive& archive) {
    archive.field("anomalies", anomalies_);
    archive.field("measure", measure_);
    archive.field("size", size_);
    archive.field("row", row_);
    archive.field("raised", is_raised_);
    archive.require(measure_ < simd::channels::Evidence().size(), "a measure must be a known one");
  }

 private:
  static constexpr std::uint32_t fewest_anomalies = 3;
  static constexpr float similar_share = 0.8;

  std::uint32_t anomalies_ = 0;  ///< Large ones in a row.
  std::uint32_t measure_ = 0;
  float size_ = 0;
  bool is_raised_ = false;  ///< The present excursion has raised one.
  std::uint64_t row_ = 0;
};

}  // namespace pairstream::anomaly
