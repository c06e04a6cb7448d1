#pragma once

#include <cstddef>
#include <cstdint>

#include "monitor/anomaly/recurrence.hpp"
#include "simd/channels.hpp"
#include "state/archive.hpp"

namespace pairstream::anomaly {

using simd::channels::Evidence;

/// The anomaly thresholds, one for each kind of evidence.
///
/// A limit is a margin times a record: the highest peak of the excursions that have ended. One
/// excursion raises a record by a bounded factor, so a glitch cannot make the monitor insensitive,
/// and the record decays by that factor over a fixed number of rows. In the long run, on any
/// stream, the limits are therefore exceeded at most once in `anomaly_rows` rows.
class Limits {
 public:
  Limits(double anomaly_rows, std::size_t dimension);

  /// Counts a row.
  void advance() {
    if (rows_++ % rows_between_fadings == 0) fade();
  }
  /// Whether enough rows have been seen to raise an anomaly.
  [[nodiscard]] bool ready() const;
  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  [[nodiscard]] const Evidence& records() const { return records_; }
  /// About what Gaussian readings reach.
  [[nodiscard]] const Evidence& least() const { return least_; }
  /// A limit is its record times this.
  [[nodiscard]] float margin() const { return margin_; }
  /// Raises each record to the other's.
  void inherit(const Limits& other);
  void learn_peaks(const Evidence& peaks);
  void persist(state::Archive& archive);

 private:
  static constexpr std::uint64_t rows_between_fadings = 32;

  void fade();

  double anomaly_rows_;
  double strictness_;
  Evidence least_{};
  Evidence records_{};
  float margin_ = 1;
  std::uint64_t rows_ = 0;
};

/// What a row raises. A `habit` says that a recurring excursion no longer raises anomalies.
enum class Episode { none, anomaly, habit };

/// Groups one stream's high evidence into episodes, so that each raises one anomaly.
class Episodes {
 public:
  Episode update(const Evidence& evidence, Limits& limits);
  /// The rows of the present excursion before this one.
  [[nodiscard]] std::uint64_t rows_before() const { return length_ > 0 ? length_ - 1 : 0; }
  /// After a `habit`: about the share of the rows that its excursions take up.
  [[nodiscard]] double habit_share() const { return habit_share_; }
  void persist(state::Archive& archive);

 private:
  Episode follow(const Evidence& evidence, const Evidence& excesses, Limits& limits);

  /// Slow means that absorb a lasting fault, so that new ones still show.
  Evidence backgrounds_{};
  Evidence peaks_{};  ///< Of the present excursion.
  float echo_ = 0;  ///< The decaying height of the last raised episode, as a multiple of its limit.
  float sudden_echo_ = 0;  ///< The same, of the single rows' evidence alone.
  std::uint32_t length_ = 0;
  std::uint32_t rest_ = 0;  ///< Rows until another may be raised.
  float habit_share_ = 0;   ///< Not saved.
  Recurrence recurrence_;
};

}  // namespace pairstream::anomaly
