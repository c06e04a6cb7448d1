#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "pairstream/detail/box.hpp"
#include "pairstream/observation.hpp"

namespace pairstream {

struct FleetSimulatorOptions {
  std::size_t machines = 200;  ///< In service at any time.
  std::size_t sensors = 8;
  std::uint64_t seed = 1;

  void validate() const;
  bool operator==(const FleetSimulatorOptions&) const = default;
};

/// One generated row. What it borrows stays valid until the simulator's next call.
struct FleetSample {
  /// With readings, key, status, and the hour as both time and clock.
  Observation observation;
  /// The hours that the machine would still run if left alone. This is ground truth for evaluation.
  std::uint64_t remaining_life = 0;
};

/// Generates pumps that each report once an hour, wear faster as they age, and fail after 150 to
/// 450 hours. One in five is removed first. Each is replaced by a new pump under a new key.
class FleetSimulator {
 public:
  explicit FleetSimulator(const FleetSimulatorOptions& options = {});

  FleetSample next();

  [[nodiscard]] const std::vector<std::string>& columns() const;

 private:
  struct Impl;
  detail::Box<Impl> impl_;
};

}  // namespace pairstream
