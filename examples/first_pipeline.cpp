#include <iostream>
#include <pairstream/json.hpp>
#include <pairstream/pipeline.hpp>
#include <pairstream/simulate.hpp>

int main() {
  pairstream::Simulator pump({.change = pairstream::Change{.row = 5000, .size = 6}});
  pairstream::Pipeline pipeline({.columns = pump.columns()});
  for (int i = 0; i < 6000; ++i) {
    const auto row = pump.next();
    const auto step = pipeline.update(row.readings, row.outcome);  // .score, .rank, .events
    for (const auto& event : step.events) std::cout << to_json(event, pipeline.schema()) << '\n';
  }
}
