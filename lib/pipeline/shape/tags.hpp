#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pairstream/shaper.hpp"
#include "pipeline/shape/name_table.hpp"
#include "state/archive.hpp"

namespace pairstream::shape {

/// `name` after `renames` are applied.
[[nodiscard]] const std::string& renamed(const std::string& name,
                                         const std::vector<Rename>& renames);

/// The tags that a Shaper knows, and the columns that they fill.
///
/// Each tag has a slot: the categories first, then the target, the status and the sensors. An
/// unfinished row has one number for each slot, which for a category is its word's code. A tag or a
/// word gets its column, at the end, with the first finished row that has it.
class Tags {
 public:
  /// Throws InvalidOptions for a repeated column, or one too many.
  Tags(const std::vector<std::string>& columns, const ShaperOptions& options);

  [[nodiscard]] std::size_t size() const { return names_.size(); }
  [[nodiscard]] std::size_t categories() const { return words_.size(); }
  [[nodiscard]] std::size_t target_slot() const { return categories(); }
  [[nodiscard]] std::size_t status_slot() const { return categories() + 1; }
  [[nodiscard]] std::size_t first_sensor_slot() const { return categories() + 2; }

  [[nodiscard]] std::optional<std::size_t> find(std::string_view tag) const {
    const auto found = slots_.find(tag);
    return found == slots_.end() ? std::nullopt : std::optional(found->second);
  }
  /// Returns the new sensor's slot. Throws InvalidInput for a bad name, or one sensor too many.
  std::size_t add(std::string_view tag);

  /// NaN for an empty word. An unknown one gets a code that has no column.
  [[nodiscard]] double code_of(std::size_t category, std::string_view word) const;
  /// As `code_of`, but gives an unknown word a code of its own while there is room.
  double learn_code(std::size_t category, std::string_view word);
  [[nodiscard]] bool is_code(std::size_t category, double code) const;

  /// Gives columns to the sensors that `reported`, and to the words in `slots`. Returns whether any
  /// was new, and lists the columns of the new words.
  bool show(Row slots, Row reported, std::vector<std::size_t>& new_words);
  [[nodiscard]] bool is_shown(std::size_t slot) const;
  /// From one number for each slot to one for each column.
  void spread(Row slots, std::vector<double>& row) const;
  /// From one reading for each of sensors() to one number for each slot.
  void gather(Row readings, std::vector<double>& slots) const;

  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] const std::vector<std::string>& sensors() const { return sensors_; }
  /// Returns the old slot of each new one. Throws InvalidInput or InvalidOptions.
  std::vector<std::optional<std::size_t>> change_sensors(const std::vector<std::string>& sensors,
                                                         const std::vector<Rename>& renames);
  void persist(state::Archive& archive);

 private:
  struct Source {
    std::size_t slot;
    double code;  ///< Of a category's word.
  };

  [[nodiscard]] std::span<const std::string> category_names() const {
    return std::span(names_).first(categories());
  }
  /// Sets the columns, and registers the sensors and words that they name.
  void lay_out(std::vector<std::string> columns);
  std::vector<std::string> sensors_to_show(Row reported);
  void require_room(std::size_t sensors) const;

  std::vector<std::string> names_;               // By slot.
  std::vector<std::vector<std::string>> words_;  // By category and code.
  std::vector<std::string> columns_;
  std::size_t pause_ = 0;  // Rows until another sensor may get its column.
  bool has_put_off_ = false;
  // The rest is derived from the fields above.
  NameTable slots_;
  std::vector<Source> sources_;  // By column.
  std::vector<std::string> sensors_;
  std::vector<std::uint64_t> shown_words_;  // By category, a bit for each code.
  std::vector<std::size_t> hidden_;         // The slots of the sensors that have no column yet.
};

}  // namespace pairstream::shape
