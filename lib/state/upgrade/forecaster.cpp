#include "state/upgrade/forecaster.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "pairstream/errors.hpp"
#include "state/upgrade/upgrade.hpp"

namespace pairstream::state {
namespace {

struct ForecasterShape {
  std::uint64_t columns;
  std::uint64_t lags;
  std::uint64_t horizon;
};

template <class T>
void put_values(FieldMap& fields, const std::string& name, const std::vector<T>& values) {
  fields.put(name, std::as_bytes(std::span(values)));
}

std::vector<double> take_doubles(FieldMap& fields, const std::string& name, std::size_t count) {
  std::vector<double> values = fields.take_array<double>(name);
  require_sound(values.size() == count, name);
  return values;
}

ForecasterShape shape_of_forecaster(FieldMap& fields) {
  const auto count = [&](const std::string& name) {
    constexpr std::uint64_t most = 1'000'000;
    const std::uint64_t value = fields.read<std::uint64_t>(name).value_or(0);
    require_sound(value > 0 && value <= most, name);
    return value;
  };
  return {count("dimension"), count("options.lags"), count("options.horizon")};
}

/// Each column was one object, and is now a blend, an interval and a scorecard.
void split_forecast_columns(FieldMap& fields, std::uint64_t columns) {
  require_sound(fields.take<std::uint64_t>("columns.size") == columns, "columns.size");
  fields.put("blends.size", columns);
  const auto gather = [&]<class T>(const char* from, const char* to, T /*type*/) {
    std::vector<T> values;
    values.reserve(columns);
    for (std::uint64_t j = 0; j < columns; ++j) {
      values.push_back(fields.take<T>("columns." + std::to_string(j) + "." + from));
    }
    put_values(fields, to, values);
    return values;
  };
  const auto forecasts = gather("forecasts", "scorecards.forecasts", std::uint64_t());
  put_values(fields, "intervals.errors", forecasts);
  gather("intervals", "intervals.judged", std::uint64_t());
  gather("covered", "intervals.covered", std::uint64_t());
  gather("spread", "intervals.spread", 0.0);
  gather("below", "intervals.below", 0.0);
  gather("above", "intervals.above", 0.0);
  gather("squares", "scorecards.squares", 0.0);
  gather("naive_squares", "scorecards.naive_squares", 0.0);
  for (std::uint64_t j = 0; j < columns; ++j) {
    const std::string from = "columns." + std::to_string(j) + ".";
    const std::string to = "blends." + std::to_string(j) + ".";
    fields.put(to + "learned", forecasts[j]);
    for (const char* part : {"moves", "typical_move", "products", "agreements", "trust"}) {
      fields.rename(from + part, to + part);
    }
  }
}

void split_forecast_memories(FieldMap& fields, const std::string& from, const std::string& to,
                             std::uint64_t columns) {
  constexpr std::array members{"memories.last", "memories.age", "memories.fast_mean",
                               "memories.slow_mean", "spreads"};
  const auto structs = take_doubles(fields, from + "memories", columns * members.size());
  for (std::size_t m = 0; m < members.size(); ++m) {
    std::vector<double> values(columns);
    for (std::size_t j = 0; j < columns; ++j) values[j] = structs[j * members.size() + m];
    put_values(fields, to + members[m], values);
    if (m == 0) put_values(fields, to + "guards.last", values);
  }
}

/// Format 1 kept the pending forecasts in their own ring. In format 2, the one made after the key's
/// row r is at r % horizon, so the key's row count is set to `horizon`.
void move_waiting_forecasts(FieldMap& fields, const std::string& from, const std::string& to,
                            ForecasterShape shape) {
  const auto [columns, lags, horizon] = shape;
  const std::uint64_t row_slots = lags + horizon;
  const std::uint64_t slots = horizon + 1;
  constexpr std::size_t basis_size = 4;  // Three proposals, and a spread that is no longer kept.
  const auto newest_row = fields.take<std::uint64_t>(from + "newest_row");
  const auto newest = fields.take<std::uint64_t>(from + "newest_forecast");
  const auto rows = take_doubles(fields, from + "rows", row_slots * columns);
  const auto forecasts = take_doubles(fields, from + "forecasts", slots * 3 * columns);
  const auto bases = take_doubles(fields, from + "bases", slots * columns * basis_size);
  require_sound(newest_row < row_slots && newest < slots, from + "newest_row");

  std::array<std::vector<double>, 3> parts;
  std::vector<double> origins;
  std::vector<double> moves;
  std::vector<double> proposals;
  for (std::uint64_t place = 0; place < horizon; ++place) {
    const std::uint64_t age = (horizon - place) % horizon;
    const std::uint64_t slot = (newest + slots - age) % slots;
    for (std::size_t j = 0; j < columns; ++j) {
      for (std::size_t p = 0; p < 3; ++p)
        parts[p].push_back(forecasts[(3 * slot + p) * columns + j]);
      origins.push_back(rows[(newest_row + row_slots - age) % row_slots * columns + j]);
      moves.push_back(parts[0].back() - origins.back());
      std::copy_n(&bases[(slot * columns + j) * basis_size], 3, std::back_inserter(proposals));
    }
  }
  constexpr std::array names{"value", "lower", "upper"};
  for (std::size_t p = 0; p < 3; ++p) {
    put_values(fields, to + "waiting." + names[p], parts[p]);
    parts[p].resize(columns);
    put_values(fields, to + names[p] + "s", parts[p]);
  }
  put_values(fields, to + "waiting.origin", origins);
  put_values(fields, to + "waiting.move", moves);
  put_values(fields, to + "rivals.last", origins);
  put_values(fields, to + "proposals.moves", proposals);
  put_values(fields, to + "recent.values", rows);
  fields.put(to + "recent.newest", newest_row);
  fields.put(to + "rows", horizon);
  fields.put(to + "unbroken", horizon);
}

}  // namespace

void upgrade_forecaster(FieldMap& fields) {
  const ForecasterShape shape = shape_of_forecaster(fields);
  split_forecast_columns(fields, shape.columns);

  // A key takes more memory in format 2, and a cap too small for one key would be rejected.
  const std::uint64_t one_key = 1024 + shape.columns * (256 + 8 * shape.lags + 192 * shape.horizon);
  fields.put("options.max_bytes",
             std::max(fields.take<std::uint64_t>("options.max_bytes"), one_key));

  std::string joined;
  std::vector<std::uint64_t> lengths;
  const auto keys = fields.take<std::uint64_t>("keys.size");
  for (std::uint64_t k = 0; k < keys; ++k) {
    const auto key = fields.take<std::string_view>("keys." + std::to_string(k));
    joined += key;
    lengths.push_back(key.size());
    const std::string from = "history" + std::to_string(k) + ".";
    const std::string to = "states." + std::to_string(k) + ".";
    split_forecast_memories(fields, from, to, shape.columns);
    move_waiting_forecasts(fields, from, to, shape);
    const auto clock = fields.take<double>(from + "gaps.last");
    fields.put(to + "clock.last", clock);
    fields.put(to + "clock.now", clock);
    fields.rename(from + "gaps.steps", to + "clock.steps");
  }
  fields.put("keys.joined", joined);
  put_values(fields, "keys.lengths", lengths);
}

}  // namespace pairstream::state
