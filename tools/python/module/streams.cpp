#include "streams.hpp"

#include <nanobind/stl/map.h>

#include "given_rows.hpp"
#include "pairstream/fleet.hpp"
#include "pairstream/pipeline.hpp"

namespace pairstream::python {
namespace {

/// Pipeline and Fleet, as two Python classes over one base.
template <class Kind>
struct HeldAs : HeldStream {
  using HeldStream::HeldStream;
};

using HeldFleet = HeldAs<Fleet>;

Schema named_schema(nb::handle columns, const std::string& target) {
  Schema schema = columns.is_none() ? Schema{.open = true} : Columns(columns).schema();
  schema.target = target;
  return schema;
}

Record stream_options(const HeldStream& self) {
  const auto [options, fleet] = self.read(
      [](const Stream& stream) { return std::pair(stream.options(), stream.fleet_options()); });
  return fleet ? options_record(options, *fleet) : options_record(options);
}

Events change_stream_columns(HeldStream& self, const ColumnsArg& columns,
                             const std::optional<std::map<std::string, std::string>>& rename) {
  const Schema wanted = Columns(columns).schema();
  std::vector<Rename> renames;
  if (rename) {
    for (const auto& [from, to] : *rename) renames.push_back({from, to});
  }
  const auto [events, sensors] = self.write([&](Stream& stream) {
    const JsonLines lines = to_json_lines(stream.change_columns(wanted.columns, renames), wanted);
    return std::pair(lines, stream.sensors());
  });
  self.columns = Columns(sensors);
  return parse_json(events);
}

Typed<"pairstream.types.Labelled"> label_row(HeldStream& self, const LabelArg& id,
                                             const NumberArg& outcome, const LabelArg& key) {
  const Text row(id, "id");
  const Text name(key, "key");
  const double value = self.levels.empty() ? number_of(outcome, "outcome")
                                           : level_of(Text(outcome, "outcome"), self.levels);
  const auto [met, events] = self.change([&](Stream& stream) {
    const auto labelled = stream.label(row, value, name);
    return std::pair(labelled.met, to_json_lines(labelled, stream.schema()));
  });
  nb::object result = result_type("Labelled")(parse_json(events));
  result.attr("met") = met;
  return result;
}

std::optional<Held<Ranker>> stream_snapshot(const HeldStream& self, const LabelArg& key) {
  const auto [ranker, columns] = self.read([name = Text(key, "key")](const Stream& stream) {
    return std::pair(stream.snapshot(name), stream.schema().columns);
  });
  if (!ranker || columns.empty()) return std::nullopt;
  return Held<Ranker>(*ranker, Columns(columns));
}

void adopt_ranker(HeldStream& self, const Held<Ranker>& model) {
  const auto columns = self.read([](const Stream& stream) { return stream.schema().columns; });
  require_same_names(Columns(columns), model.columns);
  Ranker ranker = model.read([](const Ranker& held) { return held; });
  self.write([&](Stream& stream) { stream.adopt(std::move(ranker)); });
}

void def_stream_changes(StreamClass& cls) {
  cls.def("label", label_row, "id"_a, "outcome"_a, "key"_a = nb::none(),
          "Gives its outcome to every row that waits under `id`, and returns any events.");
  cls.def(
      "finish",
      [](HeldStream& self) -> Events {
        return parse_json(self.change(
            [](Stream& stream) { return to_json_lines(stream.finish(), stream.schema()); }));
      },
      "At the end of the rows: raises the changes that were only waiting to see whether they "
      "last.");
  cls.def(
      "mark_stale",
      [](HeldStream& self, std::uint64_t row) -> Events {
        return parse_json(self.change([&](Stream& stream) {
          return to_json_lines(stream.mark_stale(row), stream.schema());
        }));
      },
      "row"_a, "Raises `stale` for each key in service that has sent nothing since that row.");
  cls.def(
      "reset_baseline",
      [](HeldStream& self, const LabelArg& key) {
        self.change([name = Text(key, "key")](Stream& stream) { stream.reset_baseline(name); });
      },
      "key"_a = nb::none(), "Makes what the key sends next its new baseline.");
  cls.def(
      "learn_baseline",
      [](HeldStream& self, const RowsArg& given, const LabelArg& key) {
        const GivenRows rows(self, given);
        const Text name(key, "key");
        self.change_batch([&](Stream& stream) {
          rows.teach_words(stream);
          rows.as_columns(stream, [&](Rows table) { stream.learn_baseline(table, name); });
        });
      },
      "rows"_a, "key"_a = nb::none(), "Shows the key's monitors rows that are known to be good.");
  cls.def("change_columns", change_stream_columns, "columns"_a, "rename"_a = nb::none(),
          "Makes `columns` the sensors. They are matched by name, after `rename` (old to new).");
  cls.def("adopt", adopt_ranker, "model"_a,
          "Serves this ranker, such as an exact fit's, in place of the shared model.");
  cls.def_prop_rw(
      "frozen",
      [](const HeldStream& self) {
        return self.read([](const Stream& stream) { return stream.frozen(); });
      },
      [](HeldStream& self, bool frozen) {
        self.change([&](Stream& stream) { stream.freeze(frozen); });
      },
      "A frozen stream scores and watches, and its models stay as they are.");
  cls.def(
      "set_answers",
      [](HeldStream& self, const nb::kwargs& given) {
        AnswerOptions options =
            self.read([](const Stream& stream) { return stream.options().answers; });
        read_options(given, options);
        self.change([&](Stream& stream) { stream.set_answer_options(options); });
      },
      nb::sig(with_options("def set_answers(self", "AnswerOptions").c_str()),
      "Changes the options that are named, and keeps the others.");
}

/// A summary of one key, which `json(stream, key)` gives.
template <class Describe>
void def_key_summary(StreamClass& cls, const char* name, const Describe& json, const char* doc) {
  cls.def(
      name,
      [json](const HeldStream& self, const LabelArg& key) -> Record {
        const Text text(key, "key");
        return parse_json(self.read([&](const Stream& stream) { return json(stream, text); }));
      },
      "key"_a = nb::none(), doc);
}

void def_stream_views(StreamClass& cls) {
  cls.def_prop_ro("options", stream_options, "Every option, as keywords.");
  cls.def_prop_ro("target", [](const HeldStream& self) {
    return to_str(self.read([](const Stream& stream) { return stream.schema().target; }));
  });
  cls.def_prop_ro(
      "rows",
      [](const HeldStream& self) {
        return self.read([](const Stream& stream) { return stream.counts().rows; });
      },
      "The number of the latest row.");
  cls.def("snapshot", stream_snapshot, "key"_a = nb::none(),
          "A copy of the model that now serves `key`, or None if there is none.");
  cls.def(
      "summary",
      [](const HeldStream& self) -> Record {
        return parse_json(self.read_batch([](const Stream& stream) { return to_json(stream); }));
      },
      "Everything that `pairstream inspect` prints.");
  def_key_summary(
      cls, "key_summary",
      [](const Stream& stream, std::string_view key) { return to_json(stream.key_summary(key)); },
      "A key's latest score, status and distance from its baseline.");
  def_key_summary(
      cls, "drift_summary",
      [](const Stream& stream, std::string_view key) {
        return to_json(stream.drift_summary(key), stream.schema());
      },
      "The state of each of a key's sensors.");
  def_key_summary(
      cls, "convergence_summary",
      [](const Stream& stream, std::string_view key) {
        return to_json(stream.convergence_summary(key));
      },
      "Whether a key's distribution is settling, with the evidence.");
}

template <class Kind>
HeldAs<Kind> loaded_stream(const BytesArg& data) {
  const nb::bytes bytes = bytes_of(data);
  return HeldAs<Kind>(without_gil([view = view_of(bytes)] { return Kind::load(view); }));
}

/// `Options` are the structs that the constructor of `Kind` takes after the schema.
template <class Kind, class... Options>
auto stream_class(nb::module_& module, const char* name, const char* options, const char* doc) {
  nb::class_<HeldAs<Kind>, HeldStream> cls(module, name, doc);
  const std::string signature = with_options(
      "def __init__(self, columns: pairstream.types.Columns | None = None, target: str = ''",
      options);
  cls.def(
      "__init__",
      [](HeldAs<Kind>* self, nb::handle columns, const std::string& target,
         const nb::kwargs& given) {
        const auto build = [&](Options... chosen) {
          read_options(given, chosen...);
          return Kind(named_schema(columns, target), chosen...);
        };
        new (self) HeldAs<Kind>(build(Options()...));
      },
      "columns"_a = nb::none(), "target"_a = "", "options"_a, nb::sig(signature.c_str()));
  cls.def_static("load", loaded_stream<Kind>, "data"_a, "Resumes from save().");
  cls.def("__getstate__", [](const HeldAs<Kind>& self) { return saved<Stream>(self); });
  cls.def("__setstate__", [](HeldAs<Kind>& self, const BytesArg& data) {
    new (&self) HeldAs<Kind>(loaded_stream<Kind>(data));
  });
  cls.def("__repr__", [](nb::pointer_and_handle<HeldAs<Kind>> self) {
    return describe(self.h, options_record(Options()...));
  });
  return cls;
}

template <class Use>
auto with_fleet(HeldFleet& self, const Use& use) {
  return self.share([&](Stream& stream) { return use(static_cast<Fleet&>(stream)); });
}

Records top_keys(const HeldFleet& self, std::optional<std::size_t> count, bool lowest, bool ended) {
  return parse_json(self.read_batch([&](const Stream& stream) {
    JsonLines lines;
    for (const KeySummary& key : stream.top({count.value_or(SIZE_MAX), lowest, ended})) {
      lines.push_back(to_json(key));
    }
    return lines;
  }));
}

void set_fleet_limits(HeldFleet& self, const nb::kwargs& given) {
  FleetOptions options =
      self.read([](const Stream& fleet) { return fleet.fleet_options().value(); });
  read_options(given, options);
  self.write([&](Stream& fleet) { fleet.set_fleet_options(options); });
}

void bind_fleet(nb::module_& module) {
  auto cls = stream_class<Fleet, PipelineOptions, FleetOptions>(
      module, "Fleet", "FleetOptions",
      "Many machines on one feed: monitors for each key, and one model or one for each.");
  cls.def("top", top_keys, "count"_a = nb::none(), nb::kw_only(), "lowest"_a = false,
          "ended"_a = false, "The keys by latest score. `ended` adds those failed or removed.");
  cls.def(
      "drop",
      [](HeldFleet& self, const LabelArg& key) {
        return with_fleet(self,
                          [name = Text(key, "key")](Fleet& fleet) { return fleet.drop(name); });
      },
      "key"_a, "Forgets one key, and returns whether it was known.");
  cls.def(
      "drop_idle",
      [](HeldFleet& self, std::uint64_t rows) -> Events {
        return parse_json(with_fleet(self, [&](Fleet& fleet) {
          return to_json_lines(fleet.drop_idle(rows), fleet.schema());
        }));
      },
      "rows"_a, "Forgets every key that has been silent for this many rows.");
  cls.def("__contains__", [](HeldFleet& self, const LabelArg& key) {
    return with_fleet(self, [name = Text(key, "key")](Fleet& held) { return held.contains(name); });
  });
  cls.def_prop_ro(
      "capacity",
      [](HeldFleet& self) { return with_fleet(self, [](Fleet& held) { return held.capacity(); }); },
      "The most keys that `max_bytes` allows.");
  cls.def("set_limits", set_fleet_limits,
          nb::sig(with_options("def set_limits(self", "FleetLimits").c_str()),
          "Changes the limits that are named, and keeps the others.");
}

}  // namespace

void bind_streams(nb::module_& module) {
  StreamClass cls(module, "Stream", "What a Pipeline and a Fleet have in common.");
  def_stream_rows(module, cls);
  def_stream_tags(cls);
  def_stream_changes(cls);
  def_stream_views(cls);
  def_columns<Typed<"tuple[str, ...]">>(cls);
  def_save_and_reset(cls);
  stream_class<Pipeline, PipelineOptions>(
      module, "Pipeline", "PipelineOptions",
      "One stream: a ranker, with every monitor of its readings and outcomes.");
  bind_fleet(module);
}

}  // namespace pairstream::python
