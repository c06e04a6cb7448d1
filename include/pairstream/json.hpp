#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "pairstream/anomaly_monitor.hpp"
#include "pairstream/concept_monitor.hpp"
#include "pairstream/conditional_embedding.hpp"
#include "pairstream/events.hpp"
#include "pairstream/exact_fit.hpp"
#include "pairstream/forecaster.hpp"
#include "pairstream/stream.hpp"

// The JSON that every interface gives out; docs/pipeline.md lists the fields. Each text is one
// line. Bytes that are not UTF-8 become U+FFFD, and a number that is not known is null.
namespace pairstream {

/// `schema` names the sensors, so it must be the stream's as it was when the event was raised.
[[nodiscard]] std::string to_json(const StreamEvent& event, const Schema& schema);
[[nodiscard]] std::string to_json(const Event& event, const Schema& schema);
[[nodiscard]] std::string to_json(const DriftSummary& summary, const Schema& schema);

/// Any of the summaries that need no schema.
using AnySummary =
    std::variant<StreamSummary, KeySummary, RankerSummary, RegressorSummary,
                 ConditionalEmbeddingSummary, ForecasterSummary, FitSummary, ConvergenceSummary,
                 ConceptSummary, InfluenceSummary, AnomalySummary>;
[[nodiscard]] std::string to_json(const AnySummary& summary);
/// The stream's kind, schema, options and summary, with a pipeline's monitors in full.
[[nodiscard]] std::string to_json(const Stream& stream);
/// The same for a checkpoint of any kind. Throws InvalidState with the cause.
[[nodiscard]] std::string describe_checkpoint(ByteView checkpoint);

/// The names that the JSON uses.
[[nodiscard]] std::string_view type_name(const Event& event);
[[nodiscard]] std::string_view name(Monitor monitor);
[[nodiscard]] std::string_view name(DriftKind kind);
[[nodiscard]] std::string_view name(Convergence state);
[[nodiscard]] std::string_view name(SensorState state);
[[nodiscard]] std::string_view name(Status status);
[[nodiscard]] std::string_view name(Learning learning);

}  // namespace pairstream
