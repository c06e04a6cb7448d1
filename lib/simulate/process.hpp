#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/random.hpp"

namespace pairstream::simulate {

/// What a process may use to make one sensor's reading in one row.
struct Moment {
  std::uint64_t row;
  std::size_t sensor;
  std::size_t state;              ///< Of the hidden chain.
  double noise;                   ///< This sensor's AR(1) noise, of unit variance until a change.
  std::array<double, 5>& memory;  ///< This sensor's own; zero in the first row.
  Random& random;
  std::span<const double> conditions;  ///< This row's, for a process that has some.
};

/// A hidden Markov chain that all sensors share. It starts anywhere and jumps uniformly within its
/// class, and a class is `class_size` neighbouring states.
struct Chain {
  std::span<const std::string_view> states{};
  std::size_t class_size = 0;
  double mean_dwell = 0;
};

/// A process is a function of AR(1) noise and a hidden chain, so a change to the noise applies to
/// every process.
struct Process {
  std::string_view name;
  std::string_view description;
  double (*reading)(const Moment&);
  std::optional<double> rho{};  ///< Empty for a process that has no noise.
  double sigma = 1;  ///< The readings' standard deviation, or their scale if none exists.
  std::size_t sensors = 4;
  double correlation = 0;    ///< Of the first two sensors' noise.
  bool heavy_tails = false;  ///< Student t2 innovations in place of Gaussian ones.
  bool first_is_slow = false;
  Chain chain{};
  /// The last columns. They are made first, by `condition`, and the others follow them.
  std::span<const std::string_view> conditions{};
  double (*condition)(const Moment&) = nullptr;
  bool is_machine = false;  ///< It has the columns, units and outcome of machine.hpp.
};

[[nodiscard]] std::span<const Process> catalogue();

[[nodiscard]] double standard_normal(Random& random);

}  // namespace pairstream::simulate
