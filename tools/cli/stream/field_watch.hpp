#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "input/features.hpp"
#include "input/reader.hpp"

namespace pairstream::cli {

struct FieldChange {
  std::string name;
  bool appeared = false;  ///< Otherwise it has vanished.
};

/// The one event that the command line raises itself. `key` and `time` are left out if empty.
[[nodiscard]] std::string field_event(const FieldChange& change, std::uint64_t row,
                                      std::string_view key, std::string_view time);

/// Notices when the fields of JSON rows come and go, whether or not they are sensors.
class FieldWatch {
 public:
  /// The fields of `history` raise no event. If it has none, those of the first row raise none.
  FieldWatch(const Reader& reader, const ColumnHistory& history);

  /// Looks at the reader's row, which must be well formed.
  [[nodiscard]] std::vector<FieldChange> update();

 private:
  struct Field {
    bool known = false;
    std::uint64_t gap = 0;  // Rows since it was last there.
    std::uint64_t patience = 50;
  };

  const Reader* reader_;
  std::vector<Field> fields_;
  bool first_row_;
};

}  // namespace pairstream::cli
