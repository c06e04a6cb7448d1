#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "arguments.hpp"
#include "input/features.hpp"
#include "input/labels.hpp"
#include "input/table.hpp"
#include "pairstream/ranker.hpp"

// The options that several commands take.
namespace pairstream::cli {

/// FILE, and how to read it.
void declare_input(Arguments& arguments, InputOptions& options);
void declare_features(Arguments& arguments, FeatureOptions& options);
/// --time and --key.
void declare_labels(Arguments& arguments, LabelOptions& options);

/// The ranker's options that were given. The rest are the defaults, or a checkpoint's.
struct RankerFlags {
  std::optional<std::size_t> budget;
  std::optional<double> gamma;
  std::optional<double> regularization;
  std::optional<double> half_life;
  std::optional<Loss> loss;
  std::optional<std::uint64_t> seed;

  void declare(Arguments& arguments);
  [[nodiscard]] RankerOptions applied_to(RankerOptions options) const;
};

}  // namespace pairstream::cli
