#include "output/table_writer.hpp"

#include <cmath>
#include <utility>

#include "input/text.hpp"

namespace pairstream::cli {

TableWriter& TableWriter::text(std::string_view value) {
  if (hides_row_) {
    names_.push_back(json_string(value));
  } else if (is_json_) {
    add_member(value.empty() ? "null" : json_string(value));
  } else {
    output_->text(value);
  }
  return *this;
}

TableWriter& TableWriter::number(double value) {
  if (is_json_) {
    add_member(std::isfinite(value) ? fmt::to_string(value) : "null");
  } else {
    output_->number(value);
  }
  return *this;
}

TableWriter& TableWriter::count(std::uint64_t value) {
  if (is_json_) {
    add_member(fmt::format_int(value).c_str());
  } else {
    output_->count(value);
  }
  return *this;
}

void TableWriter::end_row() {
  if (std::exchange(hides_row_, false)) return;
  if (is_json_) {
    output_->line(object_ += '}');
    object_.clear();
    cells_ = 0;
  } else {
    output_->end_row();
  }
}

void TableWriter::add_member(std::string_view json) {
  object_ += cells_ == 0 ? '{' : ',';
  object_.append(names_.at(cells_++)).append(":").append(json);
}

}  // namespace pairstream::cli
