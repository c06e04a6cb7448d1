#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "pairstream/events.hpp"
#include "pairstream/simulate.hpp"
#include "support/dataset.hpp"

// Running a monitor of the readings over a stream, for tests and benchmarks.
namespace pairstream::testing {

/// Everything that the monitor raises on `count` rows, each of which `next()` returns.
template <class Watcher, class Source>
std::vector<Event> watch_rows(Watcher& monitor, std::uint64_t count, Source next) {
  std::vector<Event> events;
  for (std::uint64_t i = 0; i < count; ++i) {
    for (const Event& event : monitor.update(next())) events.push_back(event);
  }
  return events;
}

template <class Watcher>
std::vector<Event> watch(Watcher& monitor, Simulator& simulator, std::uint64_t count) {
  return watch_rows(monitor, count, [&] { return simulator.next().readings; });
}

template <class Watcher>
std::vector<Event> watch(Watcher& monitor, Rows rows) {
  return watch_rows(monitor, rows.size(), [&, i = std::size_t{0}]() mutable { return rows[i++]; });
}

/// An event whose type is known.
template <class Detail>
struct Raised : Detail {
  std::uint64_t row = 0;
};

template <class Detail>
std::vector<Raised<Detail>> only(std::span<const Event> events) {
  std::vector<Raised<Detail>> found;
  for (const Event& event : events) {
    if (const auto* detail = std::get_if<Detail>(&event.detail))
      found.push_back({*detail, event.row});
  }
  return found;
}

/// One key's rows of a real stream. An alarm at a row from `onset` up to `end` is a hit, and one
/// before `onset` is early. Rows count from 1.
struct Episode {
  Rows rows;
  std::uint64_t onset = 0;
  std::uint64_t end = 0;
};

enum class Fault { labelled, second_half };

inline std::vector<Episode> episodes(const Dataset& data, Fault fault) {
  std::vector<Episode> all;
  for (std::size_t first = 0, size = 0; first < data.size(); first += size) {
    for (size = 0; first + size < data.size() && data.keys[first + size] == data.keys[first];)
      ++size;
    Episode episode{data.rows().slice(first, size), size / 2 + 1, size + 1};
    if (fault == Fault::labelled) {
      const auto labels = std::span(data.outcomes).subspan(first, size);
      const auto onset = std::ranges::find(labels, 1.0);
      episode.onset = onset - labels.begin() + 1;
      episode.end = std::find(onset, labels.end(), 0.0) - labels.begin() + 1;
    }
    all.push_back(episode);
  }
  return all;
}

}  // namespace pairstream::testing
