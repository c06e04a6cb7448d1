#pragma once

#include <cstdint>

#include "monitor/outcome_sample.hpp"
#include "pairstream/ranker.hpp"

namespace pairstream::pipeline {

/// The ranker's score and rank for a row, without learning from it.
[[nodiscard]] RankerStep appraise(const Ranker& ranker, Row readings);

/// After a concept drift, a new ranker (the challenger) learns beside the old one. Whichever has
/// recently ordered the same pairs better gives the scores (serves). Neither is dropped until the
/// other has served for a long time.
class ConceptTrial {
 public:
  explicit ConceptTrial(const Ranker& old);

  /// Returns the step of the ranker that served. The old one learns only while it serves, so that
  /// it is intact if the change turns out to be temporary.
  RankerStep update(Ranker& old, Row readings, Outcome outcome);
  /// The outcomes have changed again: the new ranker starts over.
  void restart();

  [[nodiscard]] bool challenger_serves() const { return challenger_serves_; }
  [[nodiscard]] bool won() const;
  [[nodiscard]] bool lost() const;
  [[nodiscard]] Ranker& challenger() { return challenger_; }
  [[nodiscard]] const Ranker& challenger() const { return challenger_; }
  void persist(state::Archive& archive);

 private:
  Ranker challenger_;
  /// The same rows, under each one's ranks.
  OutcomeSample old_partners_;
  OutcomeSample new_partners_;
  double lead_ = 0;  ///< The challenger's recent concordance minus the old one's.
  double age_ = 0;
  double tenure_ = 0;  ///< Rows served by the challenger minus rows served by the old ranker.
  bool challenger_serves_ = false;
};

}  // namespace pairstream::pipeline
