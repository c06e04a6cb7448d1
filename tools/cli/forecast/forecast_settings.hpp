#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pairstream/forecaster.hpp"
#include "shared_options.hpp"

namespace pairstream::cli {

/// The arguments of `forecast`.
class ForecastSettings {
 public:
  void declare(Arguments& arguments);

  /// The defaults, with the options that were given.
  [[nodiscard]] ForecasterOptions options() const;
  /// Throws InvalidOptions, naming the first option given that `saved` does not share.
  void require_agreement(const ForecasterOptions& saved) const;
  [[nodiscard]] bool intervals() const;

  InputOptions input;
  FeatureOptions features;
  LabelOptions labels;
  std::string state;
  bool ahead = false;

 private:
  struct Given {
    std::string name;
    std::string text;
    std::function<void(ForecasterOptions&)> apply;
  };

  /// `set(options, text)` throws InvalidOptions to refuse the text.
  template <class Set>
  Arguments& setting(Arguments& arguments, const std::string& name, const std::string& placeholder,
                     const std::string& help, Set set);
  void declare_model(Arguments& arguments);

  std::vector<Given> given_;
};

}  // namespace pairstream::cli
