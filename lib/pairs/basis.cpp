#include "pairs/basis.hpp"

#include <array>

namespace pairstream::pairs {

Dense Basis::features(Rows rows) const {
  Dense out;
  features(rows, out);
  return out;
}

void SupportBasis::features(Row row, std::span<double> out) const {
  alignas(64) std::array<float, SupportSet::max_width> narrow;
  support_.features(row, narrow);
  simd::widen(std::span(narrow).first(support_.width()), out);
}

void SupportBasis::features(Rows rows, Dense& out) const {
  if (out.rows() != rows.size() || out.columns() != width()) out.reset(rows.size(), width());
  for (std::size_t i = 0; i < rows.size(); ++i) features(rows[i], out[i]);
}

}  // namespace pairstream::pairs
