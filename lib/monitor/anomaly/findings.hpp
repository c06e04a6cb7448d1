#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "monitor/anomaly/normal.hpp"
#include "pairstream/events.hpp"

// Builds the fields of an event from the row that a Normal has just scored. A sensor's blame is its
// contribution to the anomaly score.
namespace pairstream::anomaly {

/// The sum of the squared standardised differences between the faster channels and the slowest. It
/// is small for a fault that has been present for a long time.
[[nodiscard]] float fresh_blame(const Normal& normal, const Trace& trace, std::size_t sensor);

enum class Blame { whole, fresh };

/// The sensors with at least half of the largest blame, largest first. Never empty.
[[nodiscard]] std::vector<std::size_t> most_to_blame(const Normal& normal, const Trace& trace,
                                                     Blame which);

/// `row` is the row that was scored. The event's `expected` and `measured` are in its units.
[[nodiscard]] AnomalyEvent describe_anomaly(const Normal& normal, const Trace& trace, Row row,
                                            std::uint64_t onset);

/// Fills in the figures of a lasting shift in the residual of the drift's first sensor. `shift` is
/// in the Normal's units; without it, the residual's recent mean is taken.
void describe_shift(DriftEvent& drift, const Normal& normal, const Trace& trace, Row row,
                    std::optional<double> shift = {});

}  // namespace pairstream::anomaly
