#include "monitor/anomaly/scorer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/remap.hpp"
#include "features/scaler.hpp"

namespace pairstream::anomaly {
namespace {

constexpr std::uint64_t first_replay_rows = 32;
constexpr std::uint64_t opening_rows = 256;
/// Added to the correlations. One stream is too little evidence that a tighter relation will last.
constexpr double own_ridge = 3e-3;
/// A reading beyond this many spreads, as estimated from the quantiles, is an outlier.
constexpr double wild_reading = 40;
/// Learning costs more than scoring, so after this many rows only a sample is learned.
constexpr std::uint64_t fully_learned_rows = 1024;
constexpr std::uint64_t early_stride = 4;
constexpr std::uint64_t late_stride = 16;
constexpr std::uint64_t late_rows = 16384;

std::uint64_t learning_stride(std::uint64_t age) {
  if (age > late_rows) return late_stride;
  return age > fully_learned_rows ? early_stride : 1;
}

}  // namespace

Scorer::Scorer(std::size_t dimension, double anomaly_rows)
    : anomaly_rows_(anomaly_rows),
      normal_(std::vector(dimension, missing), std::vector(dimension, 0.0), own_ridge),
      trace_(dimension),
      limits_(anomaly_rows, dimension) {}

bool Scorer::learn(Row row, bool learn_relations) {
  const std::uint64_t age = trace_.age;
  const std::uint64_t stride = learning_stride(age);
  if (!is_sampled(age, stride)) return false;
  const bool regrouped = normal_.learn(trace_, stride, learn_relations);
  if (age <= opening_rows) {
    opening_.insert(opening_.end(), row.begin(), row.end());
    if (age >= first_replay_rows && std::has_single_bit(age)) replay_opening();
    if (age == opening_rows) opening_ = std::vector<double>();
  }
  return regrouped;
}

void Scorer::replay_opening() {
  const Rows rows(opening_, normal_.dimension());
  const Scaler units(rows);
  normal_ = Normal(units.centre(), units.inverse_scale(), own_ridge);
  trace_ = Trace(rows.width());
  limits_ = Limits(anomaly_rows_, rows.width());
  episodes_ = {};
  std::vector<double> tame(rows.width());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < tame.size(); ++j) {
      const double size = std::abs(rows[i][j] - units.centre()[j]) * units.inverse_scale()[j];
      tame[j] = size > wild_reading ? missing : rows[i][j];
    }
    judge(tame);
    normal_.learn(trace_, 1);
  }
}

void Scorer::locate(Footprint& footprint) const {
  const std::uint64_t age = trace_.age + 1;
  normal_.locate(footprint, is_sampled(age, learning_stride(age)));
  trace_.locate(footprint);
  if (opening_.size() < opening_.capacity())
    footprint.add(opening_.data() + opening_.size(), normal_.dimension() * sizeof(double));
}

void Scorer::change_columns(ColumnMap columns) {
  opening_ = remapped({opening_, normal_.dimension()}, columns);
  normal_.change_columns(columns);
  trace_.change_columns(columns);
}

void Scorer::persist(state::Archive& archive) {
  archive.field("normal", normal_);
  archive.field("trace", trace_);
  archive.field("limit", limits_);
  archive.field("episodes", episodes_);
  archive.field("opening", opening_);
  archive.require(
      opening_.size() == (trace_.age < opening_rows ? trace_.age : 0) * normal_.dimension() &&
          std::ranges::none_of(opening_, [](double value) { return std::isinf(value); }),
      "the opening rows must all be there, and finite");
}

}  // namespace pairstream::anomaly
