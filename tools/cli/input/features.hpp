#pragma once

#include <bitset>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "input/limits.hpp"
#include "input/reader.hpp"
#include "pairstream/rows.hpp"

namespace pairstream::cli {

/// Each entry of `features` and `ignore` is a list of the form "a,b".
struct FeatureOptions {
  std::vector<std::string> features{};
  std::vector<std::string> ignore{};
  /// The input may begin with no feature, since `follow` will be called.
  bool may_come_later = false;
  std::vector<Column> categories{};  ///< With any of these, no column of numbers is required.
};

/// What an earlier run made of its columns.
struct ColumnHistory {
  std::vector<std::string> features;
  std::vector<std::string> left_out;   ///< They stay out, unless --features names them.
  std::vector<std::string> undecided;  ///< Too few cells were seen to say which they are.
  std::vector<std::string> text{};     ///< Left out only until they turn to numbers.
};

/// The columns that are a row's readings: those that hold numbers and have no other role.
class Features {
 public:
  /// Chooses among the columns that are not claimed by now. `reader` must outlive this.
  /// The features of `history` keep their order. Throws UnreadableInput if there is none.
  Features(Reader& reader, const FeatureOptions& options, const ColumnHistory& history = {});
  /// Exactly the columns that a saved model names. Throws InvalidState if the input lacks one.
  [[nodiscard]] static Features of_model(Reader& reader, std::span<const std::string> names);

  /// The reader's row as readings, valid until the next call. Throws InvalidInput if it is bad.
  [[nodiscard]] Row read();
  /// For a model whose columns may change. Call it on each row before `read`: it takes in new JSON
  /// fields, and columns that later cells show to be of another kind. Returns whether names()
  /// changed.
  bool follow() {
    const bool settled = undecided_.empty() && dormant_.empty() && checked_for_tags_;
    return (!settled || judged_ < reader_->names().size()) && reconsider();
  }
  /// Throws UnreadableInput if there is no feature.
  void require_some() const;

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] bool uses(Column column) const { return used_[column]; }
  [[nodiscard]] ColumnHistory history() const;
  /// One line that says which columns were left out and why, or nothing.
  [[nodiscard]] std::string left_out() const;

 private:
  /// A column of text, which comes into use if it turns to numbers.
  struct Dormant {
    Column column;
    std::size_t numbers = 0;  ///< In a row.
  };

  explicit Features(Reader& reader) : reader_(&reader), open_(false) {}
  void recall(const ColumnHistory& history, const std::set<Column>& named);
  void judge(Column column);
  bool reconsider();
  bool revise(Column column);
  bool wake_dormant();
  void check_for_tags();
  [[nodiscard]] bool is_part_of_date(Column column) const;
  /// Why a column that has no role is not a feature, or nothing if it is one.
  [[nodiscard]] std::string_view objection(Column column) const;
  void add(Column column, std::string name);

  Reader* reader_;
  bool open_;  // Whether the columns' contents decide, and not --features.
  std::vector<Column> columns_;
  std::vector<std::string> names_;
  std::bitset<max_columns> used_;
  std::set<Column> undecided_;
  std::vector<Dormant> dormant_;
  bool checked_for_tags_ = true;
  std::set<Column> excluded_;  // By --ignore or by an earlier run.
  std::size_t judged_ = 0;
};

}  // namespace pairstream::cli
