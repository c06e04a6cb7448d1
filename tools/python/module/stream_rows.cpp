#include <nanobind/stl/vector.h>

#include "core/checks.hpp"
#include "given_rows.hpp"
#include "observations.hpp"
#include "pairstream/pipeline.hpp"
#include "streams.hpp"

// The methods of a Stream that take rows.
namespace pairstream::python {
namespace {

using FlagArg = Typed<"bool">;
using SequenceArg = Typed<"typing.SupportsIndex">;
using NamesArg = Typed<"collections.abc.Sequence[str]">;
using OutcomeArg = Typed<"typing.SupportsFloat | str">;
using OutcomesArg = Typed<"pairstream.types.Numbers | collections.abc.Sequence[str | None]">;
using EachArg = Typed<"pairstream.types.Numbers | float">;

/// Events are converted to JSON at once, before the columns that they refer to can change.
struct RowResult : Step {
  JsonLines lines;
};

using BatchResult = Typed<"pairstream.types.Steps">;

/// The readings of one row. A stream of nothing but categories has none.
Readings readings_of(const HeldStream& self, nb::handle given) {
  const bool only_words = self.columns.dimension() == 0 && !self.categories.empty();
  return given.is_none() || only_words ? Readings() : self.columns.row(given);
}

RowResult update_row(HeldStream& self, nb::handle given, const RowKeywords& keywords) {
  const ColumnKeywords labels(keywords, given, self.columns.names());
  self.check_key(labels.key);
  const Readings readings = readings_of(self, given);
  const RowWords words(given, self.categories);
  Observation observation{.readings = readings, .words = words[0]};
  const Labelling labelling({&observation, 1}, labels, self.levels);
  return self.change([&](Stream& stream) {
    RowResult result{stream.update(observation), {}};
    result.lines = to_json_lines(result.events, stream.schema());
    return result;
  });
}

/// `update(stream, outputs)` takes a batch of this size, and returns its events. The score and the
/// rank are the first two outputs.
template <class Update>
BatchResult run_batch(HeldStream& self, std::size_t size, nb::handle more, const Update& update) {
  std::vector<std::string> names;
  if (!more.is_none()) read_option(more, "outputs", names);
  names.insert(names.begin(), {"score", "rank"});
  std::vector<Array> arrays;
  std::vector<NamedOutput> outputs;
  for (const std::string& name : names) {
    arrays.push_back(Array({size}));
    outputs.push_back({name, arrays.back().values()});
  }
  const JsonLines events = self.change_batch(
      [&](Stream& stream) { return to_json_lines(update(stream, outputs), stream.schema()); });
  nb::object steps =
      result_type("Steps")(arrays[0].object(), arrays[1].object(), parse_json(events));
  nb::dict named;
  for (std::size_t k = 0; k < names.size(); ++k) named[names[k].c_str()] = arrays[k].object();
  steps.attr("outputs") = named;
  return steps;
}

BatchResult update_rows(HeldStream& self, nb::handle given, const RowKeywords& keywords) {
  self.check_key(keywords.key);
  const GivenRows rows(self, given);
  const ColumnKeywords labels(keywords, rows.source(), self.columns.names());
  if (labels.plain() && labels.outputs.is_none() && self.categories.empty() &&
      self.levels.empty()) {
    // With no key it is a pipeline, which needs no Observation made for each row.
    const Array outcomes = numbers_of(labels.outcome, "outcome");
    if (!labels.outcome.is_none()) check_count("outcome", outcomes.values().size(), rows.size());
    return run_batch(self, rows.size(), labels.outputs, [&](Stream& stream, const auto& outputs) {
      std::vector<StreamEvent> events;
      rows.as_columns(stream, [&](Rows table) {
        events = static_cast<Pipeline&>(stream).update(table, outcomes.values(), outputs[0].values,
                                                       outputs[1].values);
      });
      return events;
    });
  }
  std::vector<Observation> batch;
  batch.reserve(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) batch.push_back(rows[i]);
  const Labelling labelling(batch, labels, self.levels);
  return run_batch(self, rows.size(), labels.outputs, [&](Stream& stream, const auto& outputs) {
    return stream.update_into(batch, outputs);
  });
}

/// The labels come in the order of the struct's fields.
template <class... Label, class Result, class... Extra>
void def_update(StreamClass& cls, Result (*update)(HeldStream&, nb::handle, const RowKeywords&),
                const auto& rows, const Extra&... more) {
  using Given = std::conditional_t<std::is_same_v<Result, RowResult>, RowArg, RowsArg>;
  const nb::none none;
  cls.def(
      "update",
      [update](HeldStream& self, const Given& given, const Label&... labels) {
        return update(self, given, RowKeywords{labels...});
      },
      rows, "outcome"_a = none, nb::kw_only(), "key"_a = none, "time"_a = none, "clock"_a = none,
      "sequence"_a = none, "id"_a = none, "status"_a = none, "censored"_a = none,
      "reset_baseline"_a = none, more...);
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
  const Readings readings =
      self.categories.empty() ? self.columns.row(given) : readings_of(self, given);
  const RowWords words(given, self.categories);
  const ColumnKeywords labels({.key = key}, given, self.columns.names());
  const Text name(labels.key, "key");
  double score = 0;
  double rank = 0;
  self.read([&](const Stream& stream) {
    const auto encoded =
        words.rows() > 0 ? stream.encoded(readings, words[0]) : std::vector<double>();
    const Row row = words.rows() > 0 ? Row(encoded) : Row(readings);
    if (wanted == Wanted::scores) {
      score = stream.score(row, name);
    } else {
      stream.score(Rows(row, row.size()), {&score, 1}, {&rank, 1}, name);
    }
  });
  return wanted == Wanted::scores ? score : rank;
}

template <Wanted wanted>
Floats score_rows(const HeldStream& self, const RowsArg& given, const LabelsArg& key) {
  const GivenRows rows(self, given);
  const Array scores({rows.size()});
  const Array ranks = wanted == Wanted::ranks ? Array({rows.size()}) : Array();
  const ColumnKeywords labels({.key = key}, rows.source(), self.columns.names());
  std::vector<Observation> keys(key.is_none() ? 0 : rows.size());
  const Labelling labelling(keys, labels);
  self.read_batch([&](const Stream& stream) {
    rows.as_columns(stream, [&](Rows table) {
      if (keys.empty()) {
        stream.score(table, scores.values(), ranks.values());
      } else {
        score_runs(stream, table, keys, scores.values(), ranks.values());
      }
    });
  });
  return (wanted == Wanted::ranks ? ranks : scores).object();
}

template <Wanted wanted>
void def_scoring(StreamClass& cls, const char* name, const char* doc) {
  cls.def(name, score_row<wanted>, "row"_a, "key"_a = nb::none(), doc);
  cls.def(name, score_rows<wanted>, "rows"_a, "key"_a = nb::none());
}

void bind_step(nb::module_& module) {
  nb::class_<RowResult> cls(module, "Step", "What a stream made of one row.");
  def_fields<Step>(cls);
  cls.def_prop_ro("events", [](const RowResult& step) { return Events(parse_json(step.lines)); })
      .def("__repr__", [](const RowResult& step) {
        return nb::str("Step(row={}, score={}, rank={}, events={})")
            .format(step.row, step.score, step.rank, parse_json(step.lines));
      });
}

}  // namespace

void def_stream_rows(nb::module_& module, StreamClass& cls) {
  bind_step(module);
  def_update<OutcomeArg, LabelArg, LabelArg, NumberArg, SequenceArg, LabelArg, LabelArg, FlagArg,
             FlagArg>(
      cls, update_row, "row"_a.none(),
      "Scores a row or a batch, shows it to the monitors, and learns from what is now known.\n\n"
      "In a batch, each keyword is one value for all rows or a value for each. A `time` that is a\n"
      "number or a datetime is also the `clock`, in seconds for a datetime. A row of None only\n"
      "brings an outcome, a status or a reset. A batch that is refused changes nothing.");
  def_update<OutcomesArg, LabelsArg, LabelsArg, EachArg, NumbersArg, LabelsArg, LabelsArg, EachArg,
             EachArg, NamesArg>(cls, update_rows, "rows"_a, "outputs"_a = nb::none());
  def_scoring<Wanted::scores>(
      cls, "score", "Scores with the model that serves `key`, and changes nothing. NaN with none.");
  def_scoring<Wanted::ranks>(cls, "rank", "As score(), but the share of the stream that is lower.");
}

}  // namespace pairstream::python
