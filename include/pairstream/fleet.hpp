#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "pairstream/stream.hpp"

namespace pairstream {

/// Many machines on one feed, each named by a key. Each key has its own drift, anomaly and
/// convergence monitors; the model, with its concept and influence monitors, is shared unless
/// `model_per_key` is set.
///
/// Any call except assignment may be made from several threads at once. Different keys are
/// monitored in parallel, and learned from in parallel if each has its own model; a shared model
/// takes one row at a time. Rows are numbered as they arrive, so feed each key from one thread.
/// save() blocks other calls only while it copies one pointer per key.
class Fleet : public Stream {
 public:
  /// Throws InvalidOptions for a bad option or a repeated column name.
  explicit Fleet(Schema schema, const PipelineOptions& options = {},
                 const FleetOptions& fleet = {});
  explicit Fleet(std::size_t dimension, const PipelineOptions& options = {},
                 const FleetOptions& fleet = {});

  /// Forgets every key that has been silent for `rows` rows or more. Returns an event for each.
  std::vector<StreamEvent> drop_idle(std::uint64_t rows);
  /// Forgets one key. Returns whether it was known.
  bool drop(std::string_view key);
  [[nodiscard]] bool contains(std::string_view key) const;
  /// The most keys in service that `max_bytes` allows.
  [[nodiscard]] std::size_t capacity() const;

  /// Throws InvalidState with the cause.
  [[nodiscard]] static Fleet load(ByteView bytes, const Loss& own = {});

 private:
  Fleet(ByteView bytes, std::string_view kind, const Loss& own) : Stream(bytes, kind, own) {}
};

}  // namespace pairstream
