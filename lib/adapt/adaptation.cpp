#include "adapt/adaptation.hpp"

#include <algorithm>
#include <cmath>

#include "adapt/model_options.hpp"

namespace pairstream {
namespace {

constexpr std::size_t least_sample_rows = 2048;
/// Older rows carry under 2% of the weight.
constexpr double half_lives_sampled = 6;
constexpr double least_faded_rows = 64;

/// A batch is at most this share of the stream, so the first rows each move the model at once.
constexpr double largest_batch_share = 1.0 / 32;

std::size_t sample_capacity(const RankerOptions& options, std::size_t members) {
  const std::size_t rows = std::max(least_sample_rows, 4 * options.budget) / members;
  if (!options.half_life) return rows;
  // A model with a half-life never stops rebuilding, and gains little from a larger sample.
  return static_cast<std::size_t>(std::clamp(half_lives_sampled * *options.half_life,
                                             least_faded_rows, static_cast<double>(rows) / 2));
}

}  // namespace

Adaptation::Adaptation(std::size_t dimension, const RankerOptions& options, std::size_t members,
                       std::size_t outputs)
    : random(options.seed),
      schedule(options.half_life),
      dimension_(dimension),
      members_(members),
      options_(options),
      fading_per_row_(fading(1)),
      sample_(members * dimension + outputs, sample_capacity(options, members)),
      range_watch_(Scaler(dimension), {{}, dimension}) {}

bool Adaptation::batch_is_full(std::size_t size, std::size_t most) const {
  return size >= most || static_cast<double>(size) >= largest_batch_share * sample_.total();
}

double Adaptation::fading(double rows) const {
  return options_.half_life ? std::exp2(-rows / *options_.half_life) : 1;
}

bool Adaptation::begin_rebuild(double evidence, bool may_tune) {
  const bool tunes = may_tune && schedule.tuning_due(evidence, dimension_) &&
                     !(options_.gamma && options_.regularization);
  schedule.rebuilt(evidence, tunes);
  return tunes;
}

Scaler Adaptation::choose_scaler(Rows rows) {
  Scaler scaler =
      options_.scaling ? Scaler(dimension_, *options_.scaling) : Scaler(rows, Scaler::Gaps::closed);
  range_watch_ = RangeWatch(scaler, rows);
  return scaler;
}

SupportSet Adaptation::choose_support(const Scaler& scaler, std::span<const float> stretch,
                                      Rows rows, const Tuner& tuner) {
  const auto support = [&](double locality, std::size_t budget) {
    const double gamma = options_.gamma.value_or(locality / scaler.live_columns());
    return SupportSet(scaler, options_.kernel, gamma, stretch, rows, budget, random);
  };
  if (tuner) {
    tuning_ = tuner(tuning_, !options_.gamma, [&](double locality) {
      return support(locality, trial_budget(options_.budget, rows.size()));
    });
  }
  return support(tuning_.locality, options_.budget);
}

void Adaptation::change_columns(ColumnMap columns) {
  if (options_.scaling) options_.scaling = rearranged(*options_.scaling, columns);
  std::vector<std::optional<std::size_t>> sources;
  for (std::size_t member = 0; member < members_; ++member) {
    for (const auto& old : columns) {
      sources.push_back(old ? std::optional(member * dimension_ + *old) : std::nullopt);
    }
  }
  for (std::size_t k = members_ * dimension_; k < sample_.rows().width(); ++k) {
    sources.emplace_back(k);
  }
  sample_.change_columns(sources);
  dimension_ = columns.size();
  range_watch_ = RangeWatch(Scaler(dimension_), {{}, dimension_});
}

void Adaptation::persist(state::Archive& archive) {
  archive.field("random", random);
  archive.field("sample", sample_);
  archive.field("tuning", tuning_);
  archive.field("schedule", schedule);
  archive.field("range_watch", range_watch_);
}

}  // namespace pairstream
