#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "input/features.hpp"
#include "pairstream/pair_model.hpp"

namespace pairstream::cli {

/// Each entry of `first` and `second` is a list of the form "a,b".
struct PairColumnOptions {
  std::vector<std::string> first;
  std::vector<std::string> second;
  FeatureOptions features;

  [[nodiscard]] bool any_given() const;
};

/// The columns of a pair's first member, then those of its second in the same order. They are the
/// ones that the options name, or else those whose names match, as a_speed and b_speed do.
/// Throws InvalidOptions or UnreadableInput, and says which columns were left out.
[[nodiscard]] std::vector<std::string> choose_pair_columns(Reader& reader,
                                                           const PairColumnOptions& options);

/// What the command keeps in a pair model's note.
struct PairNote {
  std::vector<std::string> columns;  ///< Empty for a model that another program saved.
  std::uint64_t rows = 0;

  [[nodiscard]] static PairNote of(const PairModel& model);
  [[nodiscard]] std::string text() const;
};

/// A pair model's checkpoint, as JSON.
[[nodiscard]] std::string describe_pair_model(ByteView checkpoint);

}  // namespace pairstream::cli
