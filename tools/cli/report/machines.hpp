#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "report/charts.hpp"

namespace pairstream::cli {

/// The charts of each machine's present life, in bounded memory. Where there are too many machines,
/// those that have ended or look healthy are dropped first.
class Machines {
 public:
  struct Machine {
    std::string key;
    Charts charts;
    double concern = 0;  ///< How unhealthy its last few rows look, from 0 to 1.
    bool ended = false;
    std::optional<std::size_t> blamed{};  ///< The column, in its last unusual row.
  };

  void add(const Observation& row, const Step& step, std::span<const Charts::Point> points);
  /// Null if it has no charts.
  [[nodiscard]] const Machine* find(const std::string& key) const;

 private:
  /// Null if there is no room for it.
  Machine* admit(std::string key, double concern, std::size_t sensors);

  std::vector<Machine> machines_;
  std::unordered_map<std::string, std::size_t> places_;
  std::size_t next_to_yield_ = 0;
};

}  // namespace pairstream::cli
