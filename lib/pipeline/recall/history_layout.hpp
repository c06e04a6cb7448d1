#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "pairstream/rows.hpp"
#include "simd/matrix.hpp"
#include "simd/running_means.hpp"

namespace pairstream::pipeline {

/// Features that compare a row with its key's earlier rows. Floats halve the memory of stored ones.
using History = std::span<const float>;
inline constexpr float missing_term = static_cast<float>(missing);

/// The terms that `history` lacks, which may be all, are missing in the copy.
inline void copy_history(History history, std::span<float> copy) {
  history = history.first(std::min(history.size(), copy.size()));
  std::fill(std::ranges::copy(history, copy.begin()).out, copy.end(), missing_term);
}

/// The position of each term in a row's history, which is one padded array: the terms of the kernel
/// score, the age, and the terms of the sensors, as simd::update_means gives them.
///
/// Where there is an age, its square root and fourth root replace the score's last two terms, so
/// that its effect can be nonlinear.
struct HistoryLayout {
  static constexpr std::size_t score = 0;  ///< Its other terms follow it.
  static constexpr std::size_t age = simd::mean_terms;
  static constexpr std::size_t age_roots = age - 2;
  static constexpr std::size_t first_level = age + 1;
  /// A fit is quadratic in the terms, so a wider stream keeps only the history of its score.
  static constexpr std::size_t most_sensors = 64;

  /// Without `history`, there is only the score.
  HistoryLayout(std::size_t dimension, bool history)
      : sensors(history && dimension <= most_sensors ? dimension : 0), recalls(history) {}

  /// Term 0 is the reading itself, and term 1 + k its distance from mean k.
  [[nodiscard]] std::size_t place(std::size_t sensor, std::size_t term) const {
    return first_level + term * sensors + sensor;
  }
  [[nodiscard]] std::size_t width() const {
    return recalls ? simd::padded(place(0, simd::mean_terms)) : 1;
  }

  /// Switches to new columns. Returns the old position of each term.
  std::vector<std::optional<std::size_t>> change_columns(ColumnMap columns) {
    const HistoryLayout old = std::exchange(*this, HistoryLayout(columns.size(), recalls));
    std::vector<std::optional<std::size_t>> terms(width());
    for (std::size_t k = 0; k < width() && k < first_level; ++k) terms[k] = k;
    for (std::size_t j = 0; j < sensors && old.sensors > 0; ++j) {
      const auto from = columns[j];
      for (std::size_t k = 0; from && k < simd::mean_terms; ++k)
        terms[place(j, k)] = old.place(*from, k);
    }
    return terms;
  }

  /// Histories laid end to end, rearranged by what change_columns() returned.
  [[nodiscard]] static std::vector<float> rearranged(std::span<const float> histories,
                                                     std::size_t old_width, ColumnMap terms) {
    std::vector<float> moved;
    for (std::size_t at = 0; at < histories.size(); at += old_width) {
      for (const auto old : terms) moved.push_back(old ? histories[at + *old] : missing_term);
    }
    return moved;
  }

  std::size_t sensors;
  bool recalls;
};

}  // namespace pairstream::pipeline
