#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "pairstream/stream.hpp"

namespace pairstream {

/// One stream: a ranker, with the drift, anomaly, convergence, concept and influence monitors.
///
/// Const calls may run concurrently, but not alongside a non-const call. To score while one thread
/// learns, give the other threads a snapshot().
class Pipeline : public Stream {
 public:
  /// Throws InvalidOptions for a bad option or a repeated column name.
  explicit Pipeline(Schema schema, const PipelineOptions& options = {});
  explicit Pipeline(std::size_t dimension, const PipelineOptions& options = {});

  using Stream::update;
  Step update(Row readings, Outcome outcome);
  /// `outcomes` may be empty. Otherwise as the batch of observations.
  std::vector<StreamEvent> update(Rows rows, std::span<const double> outcomes,
                                  std::span<double> scores = {}, std::span<double> ranks = {});

  /// Throws InvalidState with the cause.
  [[nodiscard]] static Pipeline load(ByteView bytes, const Loss& own = {});

 private:
  Pipeline(ByteView bytes, std::string_view kind, const Loss& own) : Stream(bytes, kind, own) {}
};

}  // namespace pairstream
