#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pairstream::cli {

/// What `forecast` and `pairs` keep in a checkpoint beside the model, as its note.
struct ModelNote {
  /// Gives no columns unless `text` names `width` of them, as when another program saved the model.
  [[nodiscard]] static ModelNote parse(const std::string& text, std::size_t width);
  [[nodiscard]] std::string text() const;

  std::vector<std::string> columns;
  bool keyed = false;
  std::uint64_t rows = 0;  ///< Row numbers given out, to bad rows too.
};

}  // namespace pairstream::cli
