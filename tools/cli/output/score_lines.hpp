#pragma once

#include <cstdint>

#include "input/labels.hpp"
#include "output/output.hpp"

// The CSV that commands write about each row.
namespace pairstream::cli {

/// The cells for the time and the key, each where its option was given. Their names, by default.
inline Output& write_labels(Output& output, const LabelOptions& labels,
                            std::string_view time = "time", std::string_view key = "key") {
  if (!labels.time.empty()) output.text(time);
  if (!labels.key.empty()) output.text(key);
  return output;
}

inline void write_score_header(Output& output, const LabelOptions& labels) {
  write_labels(output.text("row").text("score").text("rank"), labels).end_row();
}

inline void write_score(Output& output, const LabelOptions& labels, std::uint64_t row, double score,
                        double rank, std::string_view time, std::string_view key) {
  write_labels(output.count(row).number(score).number(rank), labels, time, key).end_row();
}

}  // namespace pairstream::cli
