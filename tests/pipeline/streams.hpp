#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "pairstream/events.hpp"
#include "pairstream/stream.hpp"
#include "support/streams.hpp"

namespace pairstream::testing {

inline double sloped(Row x) { return x[0] + 0.5 * x[1]; }

/// Three AR(0.5) sensors whose outcome is nearly `sloped`.
inline Dataset sloped_stream(std::size_t rows, std::uint64_t seed = 1) {
  return autoregressive(rows, 3, 0.5, sloped, 0.05, seed);
}

/// Small enough that a test may build many.
inline PipelineOptions small_model() {
  PipelineOptions options;
  options.ranker.budget = 16;
  return options;
}

inline const PipelineOptions watch_only{.learning = Learning::none};

inline void append(std::vector<StreamEvent>& all, const std::vector<StreamEvent>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

template <class Detail>
std::vector<StreamEvent> only(std::vector<StreamEvent> events) {
  std::erase_if(events,
                [](const auto& event) { return !std::holds_alternative<Detail>(event.detail); });
  return events;
}

inline std::vector<StreamEvent> concept_drifts(const std::vector<StreamEvent>& events) {
  auto drifts = only<DriftEvent>(events);
  std::erase_if(drifts, [](const StreamEvent& event) {
    return std::get<DriftEvent>(event.detail).kind != DriftKind::concept_drift;
  });
  return drifts;
}

/// Feeds rows `first` to `last`, less one, with their outcomes times `sign`.
inline std::vector<StreamEvent> feed(Stream& stream, const Dataset& data, std::size_t first,
                                     std::size_t last, double sign = 1) {
  std::vector<StreamEvent> events;
  for (std::size_t i = first; i < last; ++i) {
    append(events, stream.update({.readings = data[i], .outcome = sign * data.outcomes[i]}).events);
  }
  return events;
}

inline ModelSummary model_of(const Stream& stream) {
  return stream.summary().model.value_or(ModelSummary{});
}

}  // namespace pairstream::testing
