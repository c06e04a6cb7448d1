// A gateway for a plant's ovens. Tags arrive one at a time, the laboratory's verdict on each lot
// comes half an hour late, a second thread answers queries, and the process is restarted midway.
#include <cmath>
#include <filesystem>
#include <future>
#include <iostream>
#include <pairstream/checkpoint_file.hpp>
#include <pairstream/fleet.hpp>
#include <pairstream/json.hpp>
#include <pairstream/shaper.hpp>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace ps = pairstream;

namespace {

constexpr int ovens = 4;
constexpr int minutes_per_lot = 10;
constexpr int lots_until_verdict = 3;
constexpr int minutes_per_checkpoint = 500;

// These two simulate the plant. A lot has more defects the further its oven is from 180 °C.
double temperature(int oven, int lot) {
  std::mt19937 chance(ovens * lot + oven);
  return std::normal_distribution(180.0, 5.0)(chance);
}
double defects(int oven, int lot) { return std::abs(temperature(oven, lot) - 180); }

std::string name_of(int oven) { return "oven " + std::to_string(oven); }

void pass_on(const std::vector<ps::StreamEvent>& events, const ps::Fleet& fleet) {
  for (const ps::StreamEvent& event : events) {
    std::cout << ps::to_json(event, fleet.schema()) << '\n';
  }
}

void take_minute(int minute, ps::Shaper& shaper, ps::Fleet& fleet) {
  const int lot = minute / minutes_per_lot;
  const auto take_finished_rows = [&] {
    while (const ps::ShapedRow* shaped = shaper.next()) {
      ps::Observation row = shaped->observation;
      const auto row_minute = static_cast<int>(row.clock);
      const std::string id = std::to_string(row_minute / minutes_per_lot);
      row.id = id;                // It waits under its lot's name.
      row.sequence = row_minute;  // If it comes again, it is skipped.
      pass_on(fleet.update(row).events, fleet);
    }
  };
  std::mt19937 chance(minute);
  std::normal_distribution noise(0.0, 0.5);
  for (int oven = 0; oven < ovens; ++oven) {
    const std::string key = name_of(oven);
    for (const auto& [tag, value] :
         {std::pair{"temperature", temperature(oven, lot)}, {"belt", 12.0}}) {
      shaper.update(
          {.tag = tag, .value = value + noise(chance), .key = key, .clock = 1.0 * minute});
      take_finished_rows();
    }
    if (const int judged = lot - lots_until_verdict; minute % minutes_per_lot == 0 && judged >= 0) {
      pass_on(fleet.label(std::to_string(judged), defects(oven, judged), key), fleet);
    }
  }
  shaper.finish();  // Every tag has arrived, so a checkpoint now misses no reading.
  take_finished_rows();
}

/// One run of the process, which ends without warning at `last_minute`.
ps::Fleet serve(const std::filesystem::path& state, int last_minute) {
  const ps::CheckpointFile file(state);
  const std::vector<std::string> tags{"temperature", "belt"};
  const auto saved = file.read();
  ps::Fleet fleet = saved ? ps::Fleet::load(*saved) : ps::Fleet({.columns = tags});
  ps::Shaper shaper(tags);
  const auto first_minute =
      saved ? fleet.key_summary(name_of(0)).last_sequence.value_or(-1) + 1 : 0;
  std::cout << "Starting at minute " << first_minute << '\n';

  // Any thread may score while rows are learned.
  const std::jthread operators([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
      [[maybe_unused]] const double risk = fleet.score(std::vector{191.0, 12.0});
    }
  });

  std::future<void> saving;
  for (auto minute = static_cast<int>(first_minute); minute <= last_minute; ++minute) {
    take_minute(minute, shaper, fleet);
    if (minute % minutes_per_checkpoint != 0) continue;
    if (saving.valid()) saving.get();
    // The copy is cheap, and fixes which rows the checkpoint covers.
    saving = std::async(std::launch::async, [&file, copy = fleet] { file.write(copy.save()); });
  }
  if (saving.valid()) saving.get();
  return {fleet};  // A copy, since the other thread is still scoring.
}

}  // namespace

int main() {
  const std::filesystem::path state = "gateway.state";
  std::filesystem::remove(state);
  serve(state, 1234);
  const ps::Fleet fleet = serve(state, 3000);

  std::cout << fleet.counts().rows << " rows, of which " << fleet.counts().labelled
            << " labelled\n";
  for (const double degrees : {170.0, 180.0, 190.0}) {
    std::cout << "Risk at " << degrees << " °C: " << fleet.score(std::vector{degrees, 12.0})
              << '\n';
  }
}
