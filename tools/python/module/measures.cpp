#include "core/checks.hpp"
#include "pairstream/concordance.hpp"
#include "verbs.hpp"

// The measures that raise no events: the mean embedding and the concordance.
namespace pairstream::python {
namespace {

using HeldMean = Held<MeanEmbedding>;

/// A copy of `other`, so that no call holds two locks.
MeanEmbedding counterpart(const HeldMean& self, const HeldMean& other) {
  require_same_names(self.columns, other.columns);
  return other.read([](const MeanEmbedding& embedding) { return embedding; });
}

void bind_mean_embedding(nb::module_& module) {
  auto cls = stateful_class<MeanEmbedding>(
      module, "MeanEmbedding", "MeanEmbeddingOptions",
      "A distribution, held as the mean of its rows' random Fourier features.");
  cls.def(
      "update",
      [](HeldMean& self, const RowArg& given) {
        const Readings row = self.columns.row(given);
        self.write([&](MeanEmbedding& embedding) { embedding.update(Row(row)); });
      },
      "row"_a, "Adds a row or a batch.");
  cls.def(
      "update",
      [](HeldMean& self, const RowsArg& given) {
        const RowTable rows = self.columns.rows(given);
        self.write_batch([&](MeanEmbedding& embedding) { embedding.update(Rows(rows)); });
      },
      "rows"_a);
  cls.def(
      "evaluate",
      [](const HeldMean& self, const RowArg& given) {
        const Readings row = self.columns.row(given);
        return self.read([&](const MeanEmbedding& embedding) { return embedding.evaluate(row); });
      },
      "row"_a, "The mean kernel value between this row and the rows seen.");
  cls.def(
      "merge",
      [](HeldMean& self, const HeldMean& other) {
        self.write([added = counterpart(self, other)](MeanEmbedding& own) { own.merge(added); });
      },
      "other"_a, "Afterwards this embeds the rows of both.");
  cls.def(
      "mmd",
      [](const HeldMean& self, const HeldMean& other) {
        return self.read(
            [theirs = counterpart(self, other)](const auto& own) { return own.mmd(theirs); });
      },
      "other"_a, "The maximum mean discrepancy, from 0 to 2.");
  cls.def(
      "mean",
      [](const HeldMean& self) {
        return Array::copy_of(self.read([](const auto& own) { return own.mean(); })).object();
      },
      "The mean feature vector itself.");
  cls.def_prop_ro("rows", [](const HeldMean& self) {
    return self.read([](const MeanEmbedding& embedding) { return embedding.rows(); });
  });
}

std::optional<double> concordance_of(const NumbersArg& score, const NumbersArg& outcome) {
  const Array scores = numbers_of(score, "score");
  const Array outcomes = numbers_of(outcome, "outcome");
  check_count("outcome", outcomes.values().size(), scores.values().size());
  return without_gil([&] {
    ConcordanceMeter meter;
    for (std::size_t i = 0; i < scores.values().size(); ++i) {
      meter.update(scores.values()[i], outcomes.values()[i]);
    }
    return meter.running();
  });
}

}  // namespace

void bind_measures(nb::module_& module) {
  bind_mean_embedding(module);
  module.def("concordance", concordance_of, "score"_a, "outcome"_a,
             "The share of pairs with different outcomes that the scores order rightly.\n\n"
             "For two classes it is the AUC. It is exact up to 4,096 rows of each class, and then "
             "a sample's.\nNone if there is no such pair.");
}

}  // namespace pairstream::python
