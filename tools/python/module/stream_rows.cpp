#include "core/checks.hpp"
#include "observations.hpp"
#include "pairstream/pipeline.hpp"
#include "streams.hpp"

// The methods of a Stream that take rows.
namespace pairstream::python {
namespace {

using FlagArg = Typed<"bool">;
using SequenceArg = Typed<"typing.SupportsIndex">;
using EachArg = Typed<"pairstream.types.Numbers | float">;

/// Events are put in words at once, while the columns are those that they were raised under.
struct RowResult {
  std::uint64_t row;
  double score;
  double rank;
  bool replayed;
  JsonLines events;
};

using BatchResult = Typed<"pairstream.types.Steps">;

void check_key(const HeldStream& self, nb::handle key) {
  if (self.is_fleet == !key.is_none()) return;
  throw InvalidInput(self.is_fleet ? "a Fleet needs each row's key; pass key="
                                   : "a Pipeline is one stream and takes no key; use a Fleet");
}

RowResult update_row(HeldStream& self, nb::handle given, const Labels& labels) {
  check_key(self, labels.key);
  const Readings readings = given.is_none() ? Readings() : self.columns.row(given);
  Observation observation{.readings = readings};
  const Labelling labelling({&observation, 1}, labels);
  return self.change([&](Stream& stream) {
    const Step step = stream.update(observation);
    return RowResult{step.row, step.score, step.rank, step.replayed,
                     to_json_lines(step.events, stream.schema())};
  });
}

/// `update(stream, scores, ranks)` takes a batch of this size, and returns its events.
template <class Update>
BatchResult run_batch(HeldStream& self, std::size_t size, const Update& update) {
  const Array scores({size});
  const Array ranks({size});
  const JsonLines events = self.change_batch([&](Stream& stream) {
    return to_json_lines(update(stream, scores.values(), ranks.values()), stream.schema());
  });
  return result_type("Steps")(scores.object(), ranks.object(), parse_json(events));
}

BatchResult update_rows(HeldStream& self, nb::handle given, const Labels& labels) {
  check_key(self, labels.key);
  const Table rows = self.columns.rows(given);
  if (labels.plain()) {
    // With no key it is a pipeline, which needs no Observation made for each row.
    const Array outcomes = numbers_of(labels.outcome, "outcome");
    if (!labels.outcome.is_none()) check_count("outcome", outcomes.values().size(), rows.size());
    return run_batch(self, rows.size(), [&](Stream& stream, auto... results) {
      return static_cast<Pipeline&>(stream).update(rows, outcomes.values(), results...);
    });
  }
  std::vector<Observation> batch;
  batch.reserve(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) batch.push_back({.readings = rows[i]});
  const Labelling labelling(batch, labels);
  return run_batch(self, rows.size(), [&](Stream& stream, auto... results) {
    return stream.update(batch, results...);
  });
}

/// The labels come in the order of the struct's fields.
template <class... Label, class Result, class... Extra>
void def_update(StreamClass& cls, Result (*update)(HeldStream&, nb::handle, const Labels&),
                const Extra&... rows_and_doc) {
  using Given = std::conditional_t<std::is_same_v<Result, RowResult>, RowArg, RowsArg>;
  const nb::none none;
  cls.def(
      "update",
      [update](HeldStream& self, const Given& given, const Label&... labels) {
        return update(self, given, Labels{labels...});
      },
      rows_and_doc..., "outcome"_a = none, nb::kw_only(), "key"_a = none, "time"_a = none,
      "clock"_a = none, "sequence"_a = none, "id"_a = none, "status"_a = none, "censored"_a = none,
      "reset_baseline"_a = none);
}

enum class Wanted { scores, ranks };

/// Scores each run of rows that share a key with that key's model.
void score_runs(const Stream& stream, Rows rows, std::span<const Observation> keys,
                std::span<double> scores, std::span<double> ranks) {
  for (std::size_t first = 0, last = 0; first < rows.size(); first = last) {
    while (last < rows.size() && keys[last].key == keys[first].key) ++last;
    const std::size_t count = last - first;
    stream.score(rows.slice(first, count), scores.subspan(first, count),
                 ranks.empty() ? ranks : ranks.subspan(first, count), keys[first].key);
  }
}

template <Wanted wanted>
double score_row(const HeldStream& self, const RowArg& given, const LabelArg& key) {
  const Readings row = self.columns.row(given);
  const Text name(key, "key");
  double score = 0;
  double rank = 0;
  self.read([&](const Stream& stream) {
    if (wanted == Wanted::scores) {
      score = stream.score(row, name);
    } else {
      stream.score(Rows(row, Row(row).size()), {&score, 1}, {&rank, 1}, name);
    }
  });
  return wanted == Wanted::scores ? score : rank;
}

template <Wanted wanted>
Floats score_rows(const HeldStream& self, const RowsArg& given, const LabelsArg& key) {
  const Table rows = self.columns.rows(given);
  const Array scores({rows.size()});
  const Array ranks = wanted == Wanted::ranks ? Array({rows.size()}) : Array();
  std::vector<Observation> keys(key.is_none() ? 0 : rows.size());
  const Labelling labelling(keys, {.key = key});
  self.read_batch([&](const Stream& stream) {
    if (keys.empty()) {
      stream.score(rows, scores.values(), ranks.values());
    } else {
      score_runs(stream, rows, keys, scores.values(), ranks.values());
    }
  });
  return (wanted == Wanted::ranks ? ranks : scores).object();
}

template <Wanted wanted>
void def_scoring(StreamClass& cls, const char* name, const char* doc) {
  cls.def(name, score_row<wanted>, "row"_a, "key"_a = nb::none(), doc);
  cls.def(name, score_rows<wanted>, "rows"_a, "key"_a = nb::none());
}

void bind_step(nb::module_& module) {
  nb::class_<RowResult>(module, "Step", "What a stream made of one row.")
      .def_ro("row", &RowResult::row, "Counts from 1, over all keys. Zero for a replay.")
      .def_ro("score", &RowResult::score, "From before any learning. NaN where there is none.")
      .def_ro("rank", &RowResult::rank, "The share of the stream that scores lower.")
      .def_ro("replayed", &RowResult::replayed, "The row had been taken before, and was skipped.")
      .def_prop_ro("events", [](const RowResult& step) { return Events(parse_json(step.events)); })
      .def("__repr__", [](const RowResult& step) {
        return nb::str("Step(row={}, score={}, rank={}, events={})")
            .format(step.row, step.score, step.rank, parse_json(step.events));
      });
}

}  // namespace

void def_stream_rows(nb::module_& module, StreamClass& cls) {
  bind_step(module);
  def_update<NumberArg, LabelArg, LabelArg, NumberArg, SequenceArg, LabelArg, LabelArg, FlagArg,
             FlagArg>(
      cls, update_row, "row"_a.none(),
      "Scores a row or a batch, shows it to the monitors, and learns from what is now known.\n\n"
      "In a batch, each keyword is one value for all rows or a value for each. A `time` that is a\n"
      "number or a datetime is also the `clock`, in seconds for a datetime. A row of None only\n"
      "brings an outcome, a status or a reset. A batch that is refused changes nothing.");
  def_update<NumbersArg, LabelsArg, LabelsArg, EachArg, NumbersArg, LabelsArg, LabelsArg, EachArg,
             EachArg>(cls, update_rows, "rows"_a);
  def_scoring<Wanted::scores>(
      cls, "score", "Scores with the model that serves `key`, and changes nothing. NaN with none.");
  def_scoring<Wanted::ranks>(cls, "rank", "As score(), but the share of the stream that is lower.");
}

}  // namespace pairstream::python
