#include "pipeline/answer/running_lives.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pairstream::pipeline {

template <class Keep>
void RunningLives::keep_if(const Keep& keep) {
  std::size_t kept = size();
  for (std::size_t i = size(); i-- > 0;) {
    if (keep(i) || i == --kept) continue;
    // The last takes its place, so that a life's end moves only as many rows as it removes.
    rows_.put(i, rows_[kept]);
    weights_[i] = weights_[kept];
  }
  rows_.resize(kept);
  weights_.resize(kept);
}

void RunningLives::offer(std::uint64_t life, const HeldRow& row, Random& random) {
  if (const auto known = ages_.find(life); known != ages_.end()) known->second = row.age;
  if (row.readings.empty() || random.uniform() * stride_ >= 1) return;
  ages_[life] = row.age;
  rows_.put(size(), {row.readings, life, row.score, row.age, {}, row.history});
  weights_.push_back(stride_);
  if (size() < capacity_) return;
  stride_ *= 2;
  keep_if([&](std::size_t i) {
    const double weight = std::exchange(weights_[i], std::max(weights_[i], stride_));
    return random.uniform() * stride_ < weight;
  });
  std::unordered_map<std::uint64_t, double> ages;
  for (std::size_t i = 0; i < size(); ++i) ages[rows_.row(i)] = age_reached(i);
  ages_ = std::move(ages);
}

void RunningLives::end(std::uint64_t life) {
  if (ages_.erase(life) == 0) return;
  keep_if([&](std::size_t i) { return rows_.row(i) != life; });
  if (size() < capacity_ / 8) stride_ = std::max(stride_ / 2, 1.0);
}

void RunningLives::persist(state::Archive& archive) {
  archive.field("rows", rows_);
  archive.field("weights", weights_);
  archive.field("stride", stride_);
  std::vector<double> ages;
  for (std::size_t i = 0; i < size() && !archive.loading(); ++i) {
    ages.push_back(age_reached(i));
  }
  archive.field("ages", ages);
  const auto is_weight = [](double weight) { return weight >= 1 && weight < 1e20; };
  archive.require(weights_.size() == size() && ages.size() == size() && is_weight(stride_) &&
                      std::ranges::all_of(weights_, is_weight),
                  "each running row must have a weight and an age");
  for (std::size_t i = 0; i < size() && archive.loading(); ++i) ages_[rows_.row(i)] = ages[i];
}

}  // namespace pairstream::pipeline
