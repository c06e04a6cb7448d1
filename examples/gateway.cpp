// A gateway for a plant's pumps: it learns from failures as they happen, passes events on as JSON,
// saves without holding the feed up, and lists the pumps to inspect first.
#include <future>
#include <iostream>
#include <pairstream/fleet.hpp>
#include <pairstream/json.hpp>
#include <pairstream/simulate_fleet.hpp>
#include <variant>

namespace ps = pairstream;

int main() {
  constexpr int messages = 40'000;
  constexpr int messages_per_checkpoint = 10'000;

  ps::FleetSimulator plant({.machines = 50});  // Stands in for the broker.
  ps::Fleet fleet({.columns = plant.columns()}, {.learning = ps::Learning::failures},
                  {.stale_time = 24, .drop_rows = 5000});

  std::future<ps::Bytes> checkpoint;
  for (int count = 1; count <= messages; ++count) {
    ps::Observation message = plant.next().observation;
    message.sequence = count;  // With the broker's offset, a redelivered message is learned once.

    for (const ps::StreamEvent& event : fleet.update(message).events) {
      if (std::holds_alternative<ps::DriftEvent>(event.detail)) {
        std::cout << ps::to_json(event, fleet.schema()) << '\n';
      }
    }

    // The copy is cheap, and fixes which messages the checkpoint covers.
    if (count % messages_per_checkpoint == 0) {
      checkpoint = std::async(std::launch::async, [copy = fleet] { return copy.save(); });
    }
  }

  std::cout << "\nInspect first:\n";
  for (const ps::KeySummary& pump : ps::Fleet::load(checkpoint.get()).top({.count = 5})) {
    std::cout << "  " << pump.key << "  rank " << pump.rank.value_or(ps::missing)
              << "  last seen at hour " << pump.last_time << '\n';
  }
}
