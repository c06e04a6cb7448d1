#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "monitor/drift/context.hpp"
#include "monitor/drift/regimes.hpp"
#include "pairstream/rows.hpp"

namespace pairstream::drift {

/// Watches one number that has no unit for each of several sources: the share of a sensor's
/// readings that are missing, or the agreement of two sensors.
class ShareWatch {
 public:
  /// Requires: sources in order, all of gaps or all of relations. A block is `rows_a_block` long.
  ShareWatch(std::vector<Source> sources, std::size_t rows_a_block, const Context& context);

  [[nodiscard]] const std::vector<Source>& sources() const { return sources_; }
  /// Sets a source's value for the block that is ending. A source with no value skips the block.
  void put(std::size_t lane, float value) { regimes_[0].put(lane, value); }
  /// Requires: the context's row ends a block.
  void end_block(const Context& context, News& news);

  /// Requires: a checked map.
  void inherit(const ShareWatch& old, ColumnMap columns);

  void persist(state::Archive& archive);

 private:
  void accept(std::size_t lane, const Alarm& alarm, const Context& context, News& news);

  void go_home(std::size_t lane, News& news);

  std::vector<Source> sources_;
  Rules rules_;
  multiscale::Screen screen_;
  Regimes regimes_;
  std::vector<std::size_t> suspects_;  ///< Scratch.
};

}  // namespace pairstream::drift
