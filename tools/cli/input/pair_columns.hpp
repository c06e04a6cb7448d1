#pragma once

#include <string>
#include <vector>

#include "input/features.hpp"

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

}  // namespace pairstream::cli
