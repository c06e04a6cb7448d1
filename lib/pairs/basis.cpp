#include "pairs/basis.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace pairstream::pairs {

Dense Basis::features(Rows rows) const {
  Dense out;
  features(rows, out);
  return out;
}

SupportBasis::SupportBasis(SupportSet support, simd::Matrix blends)
    : support_(std::move(support)),
      blends_(std::move(blends)),
      whitener_(corner_of(support_.whitener())) {}

std::size_t SupportBasis::radial_width() const {
  return simd::padded(std::max<std::size_t>(size(), 1));
}

Dense SupportBasis::corner_of(const simd::Matrix& square) const {
  const std::size_t kept = blends_.rows() == 0 ? support_.width() : radial_width() + blends_.rows();
  Dense corner(kept, kept);
  for (std::size_t i = 0; i < kept; ++i) simd::widen(square[i].first(kept), corner[i]);
  return corner;
}

void SupportBasis::blend(std::span<const float> all, std::span<double> out) const {
  const std::size_t plain = width() - blends_.rows();
  simd::widen(all.first(plain), out);
  if (blends_.rows() == 0) return;
  alignas(64) std::array<float, SupportSet::max_linear> blended;
  simd::dot_rows(blends_, all.subspan(plain), blended);
  simd::widen(std::span(blended).first(blends_.rows()), out.subspan(plain));
}

void SupportBasis::features(Row row, std::span<double> out) const {
  alignas(64) std::array<float, SupportSet::max_width> narrow;
  support_.features(row, narrow);
  blend(narrow, out);
}

void SupportBasis::features(Rows rows, Dense& out) const {
  simd::reshape(out, rows.size(), width());
  alignas(64) std::array<float, SupportSet::max_width> narrow;
  const std::size_t stride = support_.width();
  for (std::size_t first = 0, run = 0; first < out.rows(); first += run) {
    run = std::min(narrow.size() / stride, out.rows() - first);
    support_.features(rows.slice(first, run), narrow);
    for (std::size_t i = 0; i < run; ++i)
      blend(std::span(narrow).subspan(i * stride), out[first + i]);
  }
}

simd::Floats SupportBasis::on_support(std::span<const double> weights) const {
  const std::size_t plain = width() - blends_.rows();
  simd::Floats all(weights.begin(), weights.begin() + plain);
  all.resize(support_.width());
  simd::add_rows(blends_, simd::Floats(weights.begin() + plain, weights.end()),
                 std::span(all).subspan(plain));
  return all;
}

void SupportBasis::persist(state::Archive& archive) {
  std::size_t count = blends_.rows();
  archive.field("support", support_);
  archive.field("blend_count", count);
  const std::size_t linear = support_.width() - radial_width();
  archive.require(count % simd::lanes == 0 && count <= linear,
                  "the blends must fill whole vectors, and be no more than the linear features");
  if (archive.loading()) *this = SupportBasis(support_, simd::Matrix(count, linear));
  archive.field("blends", blends_.values());
}

}  // namespace pairstream::pairs
