#include "models/forecast/leads.hpp"

#include <algorithm>

namespace pairstream::forecasting {
namespace {

/// A far lead's errors change slowly, so a sample of them will do, and memory then grows no faster
/// than the horizon. The shares are not round numbers, so that a sample does not line up with a
/// cycle.
std::uint64_t share_at(std::size_t rows) {
  constexpr double fewest_waiting = 3.09;
  constexpr double most_waiting = 30.9;
  constexpr double usual_share = 0.236;
  const auto lead = static_cast<double>(rows);
  const double waiting = std::clamp(usual_share * lead, fewest_waiting, most_waiting);
  return static_cast<std::uint64_t>(std::min(1.0, waiting / lead) * Lead::whole_share);
}

}  // namespace

Leads::Leads(const ForecasterOptions& options) {
  const std::size_t horizon = options.horizon;
  std::size_t first_place = 0;
  for (std::size_t rows = options.path ? 1 : horizon; rows <= horizon; ++rows) {
    const std::uint64_t share = rows == horizon ? Lead::whole_share : share_at(rows);
    const std::size_t places = ((rows - 1) * share + Lead::whole_share - 1) / Lead::whole_share + 1;
    const bool far = options.path && rows * rows > horizon;
    all_.push_back({rows, share, places, first_place, far ? 1U : 0U});
    first_place += places;
  }
  anchors_.push_back(all_.front().rows);
  if (all_.size() > 1) anchors_.push_back(horizon);
}

}  // namespace pairstream::forecasting
