#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pairstream/checkpoint.hpp"
#include "pairstream/detail/box.hpp"
#include "pairstream/events.hpp"

namespace pairstream {

struct InfluenceOptions {
  std::size_t top = 10;  ///< Length of the list of the most influential rows.

  void validate() const;
  bool operator==(const InfluenceOptions&) const = default;
};

/// Which row an influence belongs to.
struct RowOrigin {
  std::optional<std::uint64_t> row{};  ///< Without it, calls are counted from 1.
  std::string_view key{};
  std::string_view time{};
};

struct InfluentialRow {
  std::uint64_t row = 0;
  double influence = 0;
  std::string key{};
  std::string time{};

  bool operator==(const InfluentialRow&) const = default;
};

struct InfluenceSummary {
  std::uint64_t rows = 0;           ///< Rows with an influence above zero.
  bool ready = false;               ///< It has seen enough rows to set its thresholds.
  std::optional<double> threshold;  ///< For a single row's influence; empty until ready.
  std::uint64_t alarms = 0;
  std::vector<InfluentialRow> top;  ///< Largest first.

  bool operator==(const InfluenceSummary&) const = default;
};

/// Detects when a row, or a burst of rows, has far more influence on a model than the largest
/// values that are usual for the stream. It also lists the most influential rows.
class InfluenceMonitor {
 public:
  explicit InfluenceMonitor(const InfluenceOptions& options = {});

  /// Takes RankerStep::influence, or any other measure of influence. Zero and NaN are ignored.
  /// Throws InvalidInput for a negative or infinite value. Cost: O(1).
  std::span<const Event> update(double influence, const RowOrigin& origin = {});
  /// Learns the thresholds again; call it when the model is replaced. The list is kept.
  void reset_baseline();
  void reset();

  [[nodiscard]] const InfluenceOptions& options() const;
  [[nodiscard]] InfluenceSummary summary() const;

  [[nodiscard]] Bytes save() const;
  /// Throws InvalidState with the cause.
  [[nodiscard]] static InfluenceMonitor load(ByteView bytes);

 private:
  friend struct detail::Access;
  struct Impl;
  detail::Box<Impl> impl_;
};

}  // namespace pairstream
