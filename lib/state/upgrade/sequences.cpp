#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "state/upgrade/upgrade.hpp"

namespace pairstream::state {
namespace {

/// A remembered row, as format 1 laid it out. Each run had its own, by number.
struct NumberedMark {
  std::int64_t number;
  std::array<std::uint32_t, 3> print;
  std::uint32_t after_forgotten;
};

/// The marks of all runs, in their order of arrival as far as their numbers tell it.
struct ArrivedMarks {
  std::vector<std::int64_t> numbers;
  std::vector<std::uint64_t> places;
  std::vector<std::array<std::uint32_t, 3>> prints;
  std::vector<std::uint32_t> runs;
  std::uint64_t taken = 0;
};

void upgrade_run(FieldMap& fields, const std::string& at, std::uint32_t id, ArrivedMarks& all) {
  // Format 1 did not save how many rows a merged run covered.
  constexpr std::uint64_t most_forgotten = std::uint64_t{1} << 32U;
  const auto marks = fields.take_array<NumberedMark>(at + "marks");
  const bool merged = fields.take<std::uint64_t>(at + "merged") != 0;
  for (const char* unused : {"last", "longest_back"}) fields.take(at + unused);
  fields.put(at + "id", std::uint64_t{merged ? 0 : id});
  fields.put(at + "turn", std::uint64_t{id});
  fields.put(at + "timed", std::uint64_t{0});
  fields.put(at + "first_place", all.taken);

  std::vector<std::int64_t> lows;
  std::vector<std::int64_t> highs;
  std::vector<std::uint8_t> holed;
  for (const NumberedMark& mark : marks) {
    const std::uint64_t gap = highs.empty() ? UINT64_MAX
                                            : static_cast<std::uint64_t>(mark.number) -
                                                  static_cast<std::uint64_t>(highs.back());
    const bool forgotten = !highs.empty() && (merged || mark.after_forgotten != 0);
    if (forgotten) all.taken += std::min(gap, most_forgotten);
    if (forgotten || gap <= 1) {
      highs.back() = mark.number;
      holed.back() |= static_cast<std::uint8_t>(forgotten);
    } else {
      lows.push_back(mark.number);
      highs.push_back(mark.number);
      holed.push_back(0);
    }
    all.numbers.push_back(mark.number);
    all.places.push_back(all.taken++);
    all.prints.push_back(mark.print);
    all.runs.push_back(id);
  }
  if (merged) all.taken += most_forgotten;
  fields.put(at + "ranges.low", std::as_bytes(std::span(lows)));
  fields.put(at + "ranges.high", std::as_bytes(std::span(highs)));
  fields.put(at + "ranges.holed", std::as_bytes(std::span(holed)));
}

}  // namespace

void upgrade_sequences(FieldMap& fields) {
  for (const std::string& at : fields.prefixes_of("replayed_number")) {
    fields.take(at + "replayed_number");
    if (fields.take<std::uint64_t>(at + "replayed_run.present") != 0) {
      fields.take(at + "replayed_run.value");
    }
    const auto runs = fields.take<std::uint64_t>(at + "runs.size");
    ArrivedMarks all;
    std::uint64_t longest_step = 1;
    for (std::uint32_t k = 0; k < runs; ++k) {
      const std::string run = at + "runs." + std::to_string(k) + ".";
      longest_step = std::max(longest_step, fields.take<std::uint64_t>(run + "longest_forward"));
      upgrade_run(fields, run, k + 1, all);
    }
    fields.put(at + "runs.size", runs);
    fields.put(at + "last_id", runs);
    fields.put(at + "taken", all.taken);
    fields.put(at + "shortest_step", longest_step);
    const std::vector<double> clocks(all.numbers.size(), std::nan(""));
    fields.put(at + "marks.clock", std::as_bytes(std::span(clocks)));
    fields.put(at + "marks.number", std::as_bytes(std::span(all.numbers)));
    fields.put(at + "marks.place", std::as_bytes(std::span(all.places)));
    fields.put(at + "marks.print", std::as_bytes(std::span(all.prints)));
    fields.put(at + "marks.run", std::as_bytes(std::span(all.runs)));
  }
}

}  // namespace pairstream::state
