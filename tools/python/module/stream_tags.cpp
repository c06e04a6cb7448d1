#include "core/checks.hpp"
#include "observations.hpp"
#include "streams.hpp"

// The methods of a Stream that take single readings.
namespace pairstream::python {
namespace {

using MadeRows = Typed<"pairstream.types.MadeRows">;
using ValuesArg = Typed<"pairstream.types.Labels | None">;

/// `make(stream)` gives the rows. It runs under the exclusive lock, since tags may add columns.
template <class Make>
MadeRows made_rows(HeldStream& self, const Make& make) {
  std::vector<RowStep> steps;
  std::vector<std::string> sensors;
  const JsonLines events = self.write_batch([&](Stream& stream) {
    const std::size_t width = stream.dimension();
    steps = make(stream);
    if (stream.dimension() != width) sensors = stream.sensors();
    std::vector<StreamEvent> all;
    for (const RowStep& step : steps) all.insert(all.end(), step.events.begin(), step.events.end());
    return to_json_lines(all, stream.schema());
  });
  if (sensors.size() > self.columns.dimension()) self.columns = Columns(sensors);

  const Array scores({steps.size()});
  const Array ranks({steps.size()});
  nb::list rows;
  nb::list keys;
  nb::list times;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    scores.values()[i] = steps[i].score;
    ranks.values()[i] = steps[i].rank;
    rows.append(steps[i].row);
    keys.append(to_str(steps[i].key));
    times.append(to_str(steps[i].time));
  }
  return result_type("MadeRows")(scores.object(), ranks.object(), parse_json(events), rows, keys,
                                 times);
}

MadeRows update_tags(HeldStream& self, const LabelsArg& tag, const ValuesArg& value,
                     const LabelsArg& key, const LabelsArg& time, const ValuesArg& clock,
                     const ValuesArg& sequence) {
  self.check_key(key);
  const nb::tuple split(converter("values_and_words")(value));
  const Array values = numbers_of(split[0], "value");
  const std::size_t count = values.values().size();
  const nb::tuple tags(converter("texts")(tag, "tag", count));
  check_count("tag", tags.size(), count);
  std::vector<Observation> labels(count);
  const Labelling labelling(labels,
                            {.key = key, .time = time, .clock = clock, .sequence = sequence});

  const nb::tuple words(split[1]);
  std::vector<Reading> readings;
  readings.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    readings.push_back({.tag = utf8_of(tags[i], "tag"),
                        .value = values.values()[i],
                        .word = i < words.size() ? utf8_of(words[i], "value") : "",
                        .key = labels[i].key,
                        .time = labels[i].time,
                        .clock = labels[i].clock,
                        .sequence = labels[i].sequence});
  }
  return made_rows(self, [&](Stream& stream) { return stream.update_tags(readings); });
}

}  // namespace

void def_stream_tags(StreamClass& cls) {
  const nb::none none;
  cls.def(
      "update_tags", update_tags, "tag"_a, "value"_a.none(), nb::kw_only(), "key"_a = none,
      "time"_a = none, "clock"_a = none, "sequence"_a = none,
      "Takes one reading, or a column of them, and returns the rows that are now finished.\n\n"
      "A value is a number, or a word for a category, a level or a status. The keywords are as\n"
      "for update(). A batch that is refused changes nothing.");
  cls.def(
      "finish_rows",
      [](HeldStream& self) {
        return made_rows(self, [](Stream& stream) { return stream.finish_rows(); });
      },
      "At the end of the readings: takes the unfinished rows, which a checkpoint would keep.");
}

}  // namespace pairstream::python
