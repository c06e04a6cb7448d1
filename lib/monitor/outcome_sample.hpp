#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/random.hpp"
#include "pairstream/outcome.hpp"
#include "state/archive.hpp"

namespace pairstream {

/// A scored row that stands for `weight` rows of the stream.
struct ScoredRow {
  double score = 0;
  Outcome outcome;
  double weight = 1;
};

/// How one row's score orders it among the earlier rows that it can be paired with.
struct Agreement {
  double concordance = 0.5;
  double share = 0;  ///< The share of the stream that it can be paired with.
};

/// A uniform sample of a stream's scores and outcomes. The first two distinct outcomes, all the
/// others and the censored ones are sampled apart, so that a rare class is never crowded out.
class OutcomeSample {
 public:
  /// Keeps up to `capacity` rows of each of the four, which are about `horizon` rows old at most.
  explicit OutcomeSample(std::size_t capacity, std::uint64_t horizon = UINT64_MAX)
      : capacity_(capacity), horizon_(horizon) {}

  /// Pairs the row with a few sampled ones, which differ from call to call, and then adds it.
  Agreement compare_and_add(double score, Outcome outcome);
  void add(double score, Outcome outcome);
  [[nodiscard]] std::vector<ScoredRow> rows() const;
  void persist(state::Archive& archive);

 private:
  struct Stratum {
    std::uint64_t seen = 0;
    std::vector<double> scores;
    std::vector<double> outcomes;
  };
  static constexpr std::size_t classes = 2;
  static constexpr std::size_t others = 2;
  static constexpr std::size_t censored = 3;

  [[nodiscard]] std::size_t stratum_of(Outcome outcome) const;
  void add(Stratum& stratum, double score, double outcome);

  std::size_t capacity_;
  std::uint64_t horizon_;
  std::array<Stratum, 4> strata_;
  Random random_{1};
};

}  // namespace pairstream
