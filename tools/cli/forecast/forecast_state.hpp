#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pairstream/forecaster.hpp"

namespace pairstream::cli {

/// What `forecast` keeps in its checkpoint beside the model, as the Forecaster's note.
struct ForecastNote {
  /// Throws InvalidState if the checkpoint was not saved by `forecast`.
  [[nodiscard]] static ForecastNote of(const Forecaster& forecaster);
  [[nodiscard]] std::string text() const;

  std::vector<std::string> columns;
  bool keyed = false;
  std::uint64_t rows = 0;  ///< Row numbers given out, to bad rows too.
};

/// What `inspect` prints for a forecaster's checkpoint: JSON, on one line.
[[nodiscard]] std::string describe_forecaster(ByteView checkpoint);

/// Says how the forecasts have fared beside repeating the last value.
void say_accuracy(const ForecasterSummary& summary, const std::vector<std::string>& columns,
                  bool with_coverage);

}  // namespace pairstream::cli
