#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "models/forecast/blend.hpp"
#include "models/forecast/correction.hpp"
#include "models/forecast/glitch_guard.hpp"
#include "models/forecast/leads.hpp"
#include "models/forecast/profile.hpp"
#include "models/forecast/recent_rows.hpp"
#include "models/forecast/scorecard.hpp"
#include "pipeline/take/sequence_filter.hpp"

namespace pairstream::forecasting {

/// A forecast of one column that waits for its reading.
struct Waiting {
  Terms terms{};
  double value = missing;  ///< These three are as they were given out.
  double lower = missing;
  double upper = missing;
  double origin = missing;  ///< The clean reading that it was made at, if there was one.
  double blended = 0;       ///< The blend's move from there.
  double move = 0;          ///< And the whole move.
  double unit = 0;          ///< Of the terms. Zero if there are none.
  float correction = 0;     ///< In that unit, before the trust in it.
};

/// All that a Forecaster keeps for one key. Each table has its columns innermost.
struct KeyState {
  KeyState(std::size_t dimension, const ForecasterOptions& options, const Leads& leads);
  [[nodiscard]] static std::size_t least_bytes(std::size_t dimension,
                                               const ForecasterOptions& options,
                                               const Leads& leads);
  [[nodiscard]] std::size_t profile_bytes(const Leads& leads) const;
  /// The bytes beyond a new key's: for the profiles and the sequence.
  [[nodiscard]] std::size_t added_bytes(const Leads& leads) const {
    return profile_bytes(leads) + (sequence ? pipeline::SequenceFilter::usual_bytes : 0);
  }

  /// Marks a gap: no example may span it.
  void interrupt();

  /// Those that are active.
  [[nodiscard]] std::span<Profile> profiles_of(std::size_t column) {
    if (profiles.empty()) return {};
    Profile* const first = &profiles[column * cycles_per_column];
    std::size_t count = 0;
    while (count < cycles_per_column && first[count].active()) ++count;
    return {first, count};
  }

  void persist(state::Archive& archive, const Leads& leads);

  std::optional<pipeline::SequenceFilter> sequence;
  KeyClock clock;
  std::uint64_t rows = 0;
  std::uint64_t unbroken = 0;  ///< Rows since the last gap.
  RecentRows recent;
  std::vector<GlitchGuard> guards;
  std::vector<ColumnMemory> memories;
  std::vector<Profile> profiles;     ///< By column, then by cycle. Empty while there is no cycle.
  std::uint64_t cycles_version = 0;  ///< Of the search, when the profiles were last reviewed.

  std::vector<double> spreads;   ///< By lead: the recent mean size of the errors.
  std::vector<Waiting> waiting;  ///< By place.
  /// What the waiting forecasts of each anchor were blended from, one anchor after the other.
  std::vector<Proposals> proposals;
  std::vector<Rivals> rivals;  ///< Of those at the horizon.
  /// The forecasts made after the latest row, by lead.
  std::vector<double> values;
  std::vector<double> lowers;
  std::vector<double> uppers;
};

}  // namespace pairstream::forecasting
