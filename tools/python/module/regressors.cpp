#include "verbs.hpp"

namespace pairstream::python {
namespace {

using Embedding = Held<ConditionalEmbedding>;
using FunctionArg = Typed<"collections.abc.Callable[[pairstream.types.Floats], typing.Any]">;
using OutputsArg = Typed<"pairstream.types.Rows | pairstream.types.Numbers">;
using ColumnArg = Typed<"int | str">;

Held<Regressor> fit_regressor(nb::handle given, nb::handle wanted, const nb::kwargs& keywords) {
  const Columns columns = Columns::of_rows(given, nb::none());
  const Columns outputs = Columns::of_rows(wanted, nb::none());
  const RowTable x = columns.rows(given);
  const RowTable y = outputs.rows(wanted);
  const auto options = options_from<RegressorOptions>(keywords);
  return {without_gil([&] { return Regressor::fit(x, y, options); }), columns, outputs};
}

void def_regressor_updates(Class<Regressor>& cls) {
  cls.def(
      "update",
      [](Held<Regressor>& self, const RowArg& given, const RowArg& wanted) {
        const Readings x = self.columns.row(given);
        const Readings y = self.outputs.row(wanted);
        const Array prediction({self.outputs.dimension()});
        self.write([&](Regressor& model) { model.update(Row(x), y, prediction.values()); });
        return prediction.object();
      },
      "row"_a, "output"_a.none(),
      "Learns from the row, and returns what predict() gave just before.");
  cls.def(
      "update",
      [](Held<Regressor>& self, const RowsArg& given, const OutputsArg& wanted) {
        const RowTable x = self.columns.rows(given);
        const RowTable y = self.outputs.rows(wanted);
        const Array predictions({x.size(), self.outputs.dimension()});
        self.write_batch([&](Regressor& model) { model.update(Rows(x), y, predictions.values()); });
        return predictions.object();
      },
      "rows"_a, "output"_a);
}

void def_predict(Class<Regressor>& cls) {
  cls.def(
      "predict",
      [](const Held<Regressor>& self, const RowArg& given) {
        const Readings x = self.columns.row(given);
        const Array prediction({self.outputs.dimension()});
        self.read([&](const Regressor& model) { model.predict(Row(x), prediction.values()); });
        return prediction.object();
      },
      "row"_a, "One value for each output: NaN for an output that has yet to be seen.");
  cls.def(
      "predict",
      [](const Held<Regressor>& self, const RowsArg& given) {
        const RowTable x = self.columns.rows(given);
        const Array predictions({x.size(), self.outputs.dimension()});
        self.read_batch(
            [&](const Regressor& model) { model.predict(Rows(x), predictions.values()); });
        return predictions.object();
      },
      "rows"_a);
}

void def_embedding_updates(Class<ConditionalEmbedding>& cls) {
  cls.def(
      "update",
      [](Embedding& self, const RowArg& given, const RowArg& wanted) {
        const Readings x = self.columns.row(given);
        const Readings y = self.outputs.row(wanted);
        self.write([&](ConditionalEmbedding& model) { model.update(Row(x), y); });
      },
      "row"_a, "output"_a.none(), "Learns from the row, unless its output is missing.");
  cls.def(
      "update",
      [](Embedding& self, const RowsArg& given, const OutputsArg& wanted) {
        const RowTable x = self.columns.rows(given);
        const RowTable y = self.outputs.rows(wanted);
        self.write_batch([&](ConditionalEmbedding& model) { model.update(Rows(x), y); });
      },
      "rows"_a, "output"_a);
}

/// A query of one output column. `query` takes a row or rows, as the library's overloads do.
template <class Query>
void def_column_query(Class<ConditionalEmbedding>& cls, const char* name, const char* parameter,
                      const Query& query, const char* doc) {
  const auto position = [](const Embedding& self, nb::handle column) {
    return nb::cast<std::size_t>(converter("position")(column, self.outputs.names()));
  };
  cls.def(
      name,
      [=](const Embedding& self, const RowArg& given, double value, const ColumnArg& column) {
        const Readings row = self.columns.row(given);
        const std::size_t j = position(self, column);
        return self.read([&](const auto& model) { return query(model, Row(row), value, j); });
      },
      "row"_a, nb::arg(parameter), "column"_a = 0, doc);
  cls.def(
      name,
      [=](const Embedding& self, const RowsArg& given, double value, const ColumnArg& column) {
        const RowTable rows = self.columns.rows(given);
        const std::size_t j = position(self, column);
        return read_into(self, rows.size(), [&](const auto& model, std::span<double> values) {
          query(model, Rows(rows), value, j, values);
        });
      },
      "rows"_a, nb::arg(parameter), "column"_a = 0);
}

/// A query that calls a Python function on each support output. It works on a copy, because that
/// function must not run under the lock.
template <class Query>
void def_function_query(Class<ConditionalEmbedding>& cls, const char* name, const char* parameter,
                        const Query& query, const char* doc) {
  const auto answer = [=](const Embedding& self, Rows rows, nb::handle function) {
    const auto call = [&](Row output) {
      return number_of(function(Array::copy_of(output).object()), "the function's result");
    };
    Array values({rows.size()});
    query(self.read([](const auto& model) { return model; }), rows, call, values.values());
    return values;
  };
  cls.def(
      name,
      [=](const Embedding& self, const RowArg& given, const FunctionArg& function) {
        const Readings row = self.columns.row(given);
        return answer(self, Rows(row, Row(row).size()), function).values().front();
      },
      "row"_a, nb::arg(parameter), doc);
  cls.def(
      name,
      [=](const Embedding& self, const RowsArg& given, const FunctionArg& function) {
        return answer(self, self.columns.rows(given), function).object();
      },
      "rows"_a, nb::arg(parameter));
}

Floats embedding_support(const Embedding& self) {
  const std::vector<double> values = self.read([](const ConditionalEmbedding& model) {
    return std::vector(model.support().values().begin(), model.support().values().end());
  });
  const Array support({values.size() / self.outputs.dimension(), self.outputs.dimension()});
  std::ranges::copy(values, support.values().begin());
  return support.object();
}

Floats embedding_weights(const Embedding& self, const RowsArg& given) {
  const RowTable rows = self.columns.rows(given);
  // Work on a copy: the support set gives the array's shape, and could grow between two locks.
  const ConditionalEmbedding model = self.read([](const auto& held) { return held; });
  const Array weights({rows.size(), model.support().size()});
  without_gil([&] { model.weights(Rows(rows), weights.values()); });
  return weights.object();
}

void bind_conditional_embedding(nb::module_& module) {
  auto cls = stateful_class<ConditionalEmbedding>(
      module, "ConditionalEmbedding", "ConditionalEmbeddingOptions",
      "The law of an output given an input, learned one row at a time in fixed memory.");
  def_embedding_updates(cls);
  def_function_query(
      cls, "expectation", "function",
      [](const auto& model, auto... rest) { model.expectation(rest...); },
      "E[function(y) | row]. The function is called once for each support output.");
  def_function_query(
      cls, "probability", "event",
      [](const auto& model, auto... rest) { model.probability(rest...); },
      "P(event(y) | row), from 0 to 1.");
  def_column_query(
      cls, "probability_above", "threshold",
      [](const auto& model, auto... rest) { return model.probability_above(rest...); },
      "P(y[column] > threshold | row), interpolated between the support outputs.");
  def_column_query(
      cls, "quantile", "level",
      [](const auto& model, auto... rest) { return model.quantile(rest...); },
      "The value that y[column] stays at or below with probability `level`.");
  cls.def("support", embedding_support, "The outputs that the weights belong to, one in each row.");
  cls.def("weights", embedding_weights, "rows"_a,
          "Each row's weights on support(). They sum to 1; some may be a little negative.");
  def_summary(cls);
}

}  // namespace

void bind_regressors(nb::module_& module) {
  auto cls = stateful_class<Regressor>(
      module, "Regressor", "RegressorOptions",
      "Predicts a vector of outputs from a row, learning one row at a time in fixed memory.");
  const std::string signature = with_options(
      "def fit(rows: pairstream.types.Rows, "
      "output: pairstream.types.Rows | pairstream.types.Numbers",
      "RegressorOptions", "Regressor");
  cls.def_static("fit", fit_regressor, "rows"_a, "output"_a, "options"_a,
                 nb::sig(signature.c_str()),
                 "The exact minimiser over these rows. It can go on learning.");
  def_regressor_updates(cls);
  def_predict(cls);
  def_change_columns(cls);
  def_summary(cls);
  bind_conditional_embedding(module);
}

}  // namespace pairstream::python
