#include "monitor/drift/intake.hpp"

#include <array>
#include <utility>

namespace pairstream::drift {
namespace {

double median_of(double a, double b, double c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

}  // namespace

// Repeats come at random, so this has no branch that depends on them.
bool Intake::take_discrete(const Column& column, float jump_power) {
  std::array<double, 2> held{last, previous};
  std::uint64_t run = repeats.length;
  std::uint64_t moves = 0;
  bool usual = std::pow((last - previous) * per_unit, 2) <= jump_power;
  for (std::size_t i = 0; i < simd::block_rows; ++i) {
    const double before = i == 0 ? last : column[i - 1];
    const double value = (column[i] - origin) * per_unit;
    const double step = (column[i] - before) * per_unit;
    const std::uint64_t moved = step != 0 ? 1 : 0;
    usual &= std::abs(value) < farthest;
    usual &= step * step <= jump_power;
    usual &= static_cast<std::uint64_t>(std::abs(column[i] - before) >
                                        rounding * std::abs(column[i])) == moved;
    held[moved] = before;
    run = (run + 1) * (1 - moved);
    moves += moved;
    usual &= run <= repeats.longest;
    column.set(i, value, step);
  }
  if (!usual) return false;
  last = column[simd::block_rows - 1];
  previous = held[1];
  taken += simd::block_rows;
  repeats.length = run;
  repeats.count += moves;
  silence.count += simd::block_rows;
  return true;
}

bool Intake::take_gap(const Column& column) {
  if (!silence.alarmed && silence.length + simd::block_rows > silence.longest) return false;
  for (std::size_t i = 0; i < simd::block_rows; ++i) {
    if (!std::isnan(column[i])) return false;
    column.set(i, missing, missing);
  }
  silence.length += simd::block_rows;
  idle += simd::block_rows;
  return true;
}

bool Intake::take_constant(const Column& column) {
  if (is_open() || is_total || last != opening.rest || opening.moves != 0 ||
      repeats.length < Opening::shortest_leave)
    return false;
  for (std::size_t i = 0; i < simd::block_rows; ++i) {
    if (column[i] != last) return false;
    column.set(i, missing, missing);
  }
  repeats.length += simd::block_rows;
  silence.count += simd::block_rows;
  opening.hold(last, repeats.length + 1);
  return true;
}

Taken Intake::take(double reading, float jump_power, const Context& context) {
  Taken result;
  plain = false;
  ++idle;
  if (std::isnan(reading)) {
    result.fell_silent = silence.extend(shortest_silence, context.surprise);
    return result;
  }
  reading = std::clamp(reading, -largest_reading, largest_reading);
  const std::uint64_t gap = silence.length + 1;
  result.spoke = silence.alarmed;
  silence.end(!silence.alarmed || context.known_good);

  const double value = is_total ? rate_of(reading, gap, result) : reading;
  if (std::isnan(value)) return result;
  const bool repeated = std::abs(value - last) <= rounding * std::abs(reading);
  if (repeated) {
    repeat(jump_power, context, result);
  } else {
    move_to(value, context, result);
  }

  if (!is_open()) {
    add_to_opening(value, repeated, result);
  } else if (!repeated || (is_discrete && !jumped && !repeats.alarmed)) {
    pass_on(repeated ? last : value, gap, result);
  }
  if (!repeated) previous = std::exchange(last, value);
  if (result.recast && is_total) {
    total = reading;
    last = previous = missing;
  }
  const bool is_held =
      repeated && (!is_discrete || jumped || repeats.alarmed || repeats.length > repeats.longest);
  plain = is_open() && !is_total && !is_held && pace < 1.01F && shortest_gap == 1;
  return result;
}

void Intake::repeat(float jump_power, const Context& context, Taken& result) {
  if (repeats.length == 0) jumped = std::pow((last - previous) * per_unit, 2) > jump_power;
  // A discrete sensor repeats by chance, and a constant one cannot stick.
  const std::uint64_t shortest = (is_discrete && !jumped ? 4 : 1) * shortest_stuck_run;
  result.stuck = repeats.extend(is_open() ? shortest : UINT64_MAX, context.surprise);
  result.rests = repeats.length + 1 == Opening::shortest_leave;
}

void Intake::move_to(double value, const Context& context, Taken& result) {
  has_fallen = has_fallen || (!is_total && value < last);
  result.moved = repeats.alarmed;
  // A value that was reached by a jump, or that the stream opened with, is a separate state. Its
  // run does not count towards the sensor's usual runs of repeats.
  const bool is_state = std::exchange(jumped, false) || (!is_open() && repeats.count <= 1);
  repeats.end(!is_state && (!repeats.alarmed || context.known_good));
}

// A counter that wraps or is reset falls most of the way to zero. Any other fall shows that the
// sensor was only rising.
double Intake::rate_of(double reading, std::uint64_t gap, Taken& result) {
  const double before = std::exchange(total, reading);
  if (reading >= before) return (reading - before) / static_cast<double>(gap);
  const double usual_rise = std::max(last, previous) * static_cast<double>(gap);
  const bool is_far = before - reading > 4 * usual_rise || is_open();
  if (reading >= 0 && reading < before / 2 && is_far) return missing;
  is_total = false;
  has_fallen = true;
  last = previous = missing;
  result.recast = true;
  reopen();
  return reading;
}

void Intake::add_to_opening(double value, bool repeated, Taken& result) {
  idle = 0;
  if (!repeated && !std::isnan(last))
    opening.move(std::abs(value - last), value == previous || value == opening.rest);
  opening.hold(repeated ? last : value, repeats.length + 1);
  result.left_rest = opening.has_left_rest();
  if (!opening.is_over() || result.left_rest) return;
  if (!has_fallen && !is_total) {
    is_total = true;
    result.recast = true;
    reopen();
    return;
  }
  constexpr double smallest_unit = 1e-300;
  resume(median_of(value, last, previous), 1 / std::max(opening.largest.back(), smallest_unit),
         opening.returns);
  result.opened = true;
}

void Intake::pass_on(double value, std::uint64_t gap, Taken& result) {
  constexpr float long_gap_readings = 8;
  const auto rows = static_cast<float>(std::exchange(idle, 0));
  result.long_gap = taken > 0 && rows > long_gap_readings * pace;
  // A running mean that one long gap moves only a little.
  pace = std::min(pace + (std::min(rows, 4 * pace) - pace) / 32, slowest_pace);
  shortest_gap = std::min(shortest_gap, gap);
  result.value = in_units(value - origin);
  // A step across a gap is longer than it would have been.
  if (2 * gap <= 3 * shortest_gap && (is_discrete || !result.long_gap) && !result.moved)
    result.step = in_units(value - last);
  ++taken;
}

void Intake::reopen() {
  opening = {};
  per_unit = 0;
  taken = 0;
  plain = false;
  jumped = false;
}

void Intake::resume(double earlier_origin, double earlier_per_unit, bool discrete) {
  reopen();
  origin = earlier_origin;
  per_unit = earlier_per_unit;
  is_discrete = discrete;
}

}  // namespace pairstream::drift
