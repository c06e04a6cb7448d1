#include "input/decimal_marks.hpp"

#include <algorithm>

namespace pairstream::cli {

char DecimalMarks::mark_for(std::ptrdiff_t own_lead) const {
  if (given_ || !delimiter_) return given_.value_or('.');
  const std::ptrdiff_t lead = own_lead != 0 ? own_lead : lead_in_file_;
  if (lead == 0) return unknown;
  return lead > 0 ? '.' : ',';
}

void DecimalMarks::resize(std::size_t columns) {
  leads_.resize(columns);
  marks_.resize(columns, mark_for(0));
}

void DecimalMarks::add_evidence(std::size_t column, std::ptrdiff_t lead, bool of_sensor) {
  const char usual = mark_for(0);
  leads_[column] += lead;
  if (of_sensor) lead_in_file_ += lead;
  marks_[column] = mark_for(leads_[column]);
  if (mark_for(0) == usual) return;
  std::ranges::transform(leads_, marks_.begin(), [&](auto own) { return mark_for(own); });
}

std::optional<double> DecimalMarks::read(std::size_t column, const Cell& cell, bool has_comma) {
  if (given_) return *given_ == '.' ? cell.with_point : cell.with_comma;
  if (cell.with_point == cell.with_comma) return cell.with_point;
  if (!cell.with_point || !cell.with_comma) {
    if (leads_[column] == 0) add_evidence(column, cell.with_point ? 1 : -1, true);
    return cell.with_point ? cell.with_point : cell.with_comma;
  }
  if (is_known(column)) return of(column) == '.' ? cell.with_point : cell.with_comma;
  // Spreadsheets put semicolons between cells with decimal commas. Any other case is ambiguous.
  if (has_comma != (delimiter_ == ';')) return std::nullopt;
  return has_comma ? cell.with_comma : cell.with_point;
}

}  // namespace pairstream::cli
