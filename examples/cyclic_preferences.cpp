// Learns rock, paper, scissors from the results of games. No score can order that cycle.
#include <array>
#include <iostream>
#include <pairstream/pair_model.hpp>

int main() {
  // Each hand as two readings: fingers out, and the gap between them.
  const std::array rock{0.0, 0.0};
  const std::array paper{5.0, 0.2};
  const std::array scissors{2.0, 1.0};

  pairstream::PairModel model(/*dimension=*/2, {.form = pairstream::PairForm::antisymmetric});
  for (int round = 0; round < 100; ++round) {
    model.update_pair(paper, rock);
    model.update_pair(scissors, paper);
    model.update_pair(scissors, rock, /*outcome=*/-1);  // The first one lost.
  }

  bool cycle = true;
  for (const double log_odds : {model.compare(paper, rock), model.compare(scissors, paper),
                                model.compare(rock, scissors)}) {
    std::cout << "log-odds of the win: " << log_odds << '\n';
    cycle = cycle && log_odds > 0;
  }
  return cycle ? 0 : 1;
}
