#pragma once

#include <functional>
#include <span>
#include <utility>

#include "adapt/schedule.hpp"
#include "adapt/tuning.hpp"
#include "features/range_watch.hpp"
#include "pairstream/ranker.hpp"

namespace pairstream {

/// What every online learner does around its own step and refit: it fades and samples the stream,
/// watches the range of the readings, and says when to rebuild, on which smoothness and support
/// set.
///
/// An example is `members` rows end to end, and then any `outputs`.
class Adaptation {
 public:
  Adaptation(std::size_t dimension, const RankerOptions& options, std::size_t members,
             std::size_t outputs = 0);

  /// Whether `size` examples are enough to move a model that takes `most` at a time at most.
  [[nodiscard]] bool batch_is_full(std::size_t size, std::size_t most) const;
  /// Shows the range watch a row. One in a few dozen is enough. `scaler` is the model's.
  void look_at(const Scaler& scaler, Row example) {
    departed_ |= range_watch_.observe(scaler, example.first(dimension_));
  }
  /// For a learner that has detected by other means that the stream has left its range.
  void note_departure() { departed_ = true; }

  /// The loop, once for each batch. `step(weight)` moves the model by the batch, in a stream that
  /// weighs that much with it. `example(i)` gives an example and its outcome, for the sample.
  /// Returns whether the stream has left the range that the model was built on.
  template <class Step, class ExampleAt>
  bool advance(std::size_t size, const Step& step, const ExampleAt& example) {
    const auto count = static_cast<double>(size);
    if (options_.half_life) sample_.fade(size == 1 ? fading_per_row_ : fading(count));
    step(sample_.total() + count);
    for (std::size_t i = 0; i < size; ++i) {
      const auto [values, outcome] = example(i);
      sample_.offer(values, outcome, random);
    }
    if (!departed_) return false;
    sample_.favour_recent();
    schedule.hasten();
    return std::exchange(departed_, false);
  }

  /// Whether the model should by now stay near where it was built: it is not young, and has no
  /// half-life.
  [[nodiscard]] bool steady() const {
    return !options_.half_life && sample_.total() > sample_.capacity() / 4.0;
  }
  /// Whether the sample holds nearly all of this much evidence. Fitting it then beats the sum of
  /// the steps so far.
  [[nodiscard]] bool holds(double evidence) const {
    return evidence <= static_cast<double>(sample_.capacity());
  }
  /// False if the kernel or the units were fixed by hand, and are to be taken as they are.
  [[nodiscard]] bool weighs_columns() const { return !options_.gamma && !options_.scaling; }

  /// Counts a rebuild on this much evidence, and returns whether it is to tune.
  bool begin_rebuild(double evidence, bool may_tune = true);
  /// The units of the next model, whose range is watched from now on.
  [[nodiscard]] Scaler choose_scaler(Rows rows);
  using SupportFor = std::function<SupportSet(double locality)>;
  /// Cross-validates the neighbours of `present`, on small support sets.
  using Tuner = std::function<Tuning(Tuning present, bool free_locality, const SupportFor&)>;
  /// Tunes first, unless `tuner` is null.
  [[nodiscard]] SupportSet choose_support(const Scaler& scaler, std::span<const float> stretch,
                                          Rows rows, const Tuner& tuner);
  /// Throws InvalidOptions, having changed nothing, if a column joins a fixed scaling.
  void change_columns(ColumnMap columns);

  /// What a row counts for after this many more.
  [[nodiscard]] double fading(double rows) const;
  [[nodiscard]] std::size_t dimension() const { return dimension_; }
  [[nodiscard]] std::size_t members() const { return members_; }
  [[nodiscard]] const RankerOptions& options() const { return options_; }
  [[nodiscard]] const Sample& sample() const { return sample_; }
  [[nodiscard]] const Tuning& tuning() const { return tuning_; }

  void persist(state::Archive& archive);

  Random random;
  Schedule schedule;

 private:
  std::size_t dimension_;
  std::size_t members_;
  RankerOptions options_;
  double fading_per_row_;
  Sample sample_;
  Tuning tuning_;
  RangeWatch range_watch_;
  bool departed_ = false;
};

}  // namespace pairstream
