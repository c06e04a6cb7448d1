#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pairstream/detail/box.hpp"
#include "pairstream/errors.hpp"
#include "pairstream/rows.hpp"

namespace pairstream {

/// What a change does. Sigma is the standard deviation of the unchanged sensor.
enum class ChangeKind {
  shift,        ///< Adds `size` sigmas (default 1).
  variance,     ///< Multiplies the variance of the sensor's noise by `size` (default 2).
  rho,          ///< Sets the noise's autocorrelation to `size` (default 0.5), at the same variance.
  correlation,  ///< Sets the correlation of the first two sensors' noise to `size` (default 0).
  ramp,         ///< Adds `size` sigmas a row (default 1 in 5,000 rows).
  stuck,        ///< The sensor repeats one reading.
  dropout,      ///< The sensor stops reporting.
  reversal,     ///< The outcome's order is reversed; the readings stay as they were.
};

struct Change {
  ChangeKind kind = ChangeKind::shift;
  std::uint64_t row = 1;                 ///< The first changed row, counting from 1.
  std::optional<double> size{};          ///< See ChangeKind.
  std::size_t sensor = 0;                ///< The column that changes.
  std::optional<std::uint64_t> until{};  ///< The first row after the change has ended.

  bool operator==(const Change&) const = default;
};

/// Options that are left empty take the process's defaults.
struct SimulatorOptions {
  std::string process = "sensors";       ///< One of processes().
  std::optional<std::size_t> sensors{};  ///< The number of columns.
  std::optional<double> rho{};           ///< Lag-one autocorrelation of each sensor's noise.
  std::optional<Change> change{};
  std::uint64_t seed = 1;

  void validate() const;
  bool operator==(const SimulatorOptions&) const = default;
};

struct NamedChoice {
  std::string_view name;
  std::string_view description;
};

/// Every process that a Simulator can run.
[[nodiscard]] std::vector<NamedChoice> processes();
/// Every kind of change, in the order of ChangeKind.
[[nodiscard]] std::span<const NamedChoice> change_kinds();
/// Throws InvalidOptions, listing the names, unless `name` is one of change_kinds().
[[nodiscard]] ChangeKind change_kind(std::string_view name);

/// One generated row. `readings` stays valid until the simulator's next call.
struct SimulatedRow {
  std::uint64_t row = 0;  ///< Counts from 1.
  Row readings;
  double outcome = missing;  ///< Where has_outcome().
  std::size_t state = 0;     ///< The hidden state: a position in states(), where there are any.
};

/// Generates an endless stream with known ground truth, one row at a time.
///
/// Equal options give the same stream on every platform, up to the rounding of its `exp` and `sin`.
/// A change leaves the rows before it, and the other sensors, as they would have been.
class Simulator {
 public:
  /// Throws InvalidOptions for an unknown process, or an option that it has no use for.
  explicit Simulator(const SimulatorOptions& options = {});

  /// Cost: O(d); no allocation.
  SimulatedRow next();

  [[nodiscard]] const std::vector<std::string>& columns() const;
  /// The names of the hidden states; empty for a process that has none.
  [[nodiscard]] std::span<const std::string_view> states() const;
  [[nodiscard]] bool has_outcome() const;
  [[nodiscard]] std::size_t dimension() const;
  [[nodiscard]] const SimulatorOptions& options() const;

 private:
  struct Impl;
  detail::Box<Impl> impl_;
};

}  // namespace pairstream
