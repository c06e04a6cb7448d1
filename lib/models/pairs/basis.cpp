#include "models/pairs/basis.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace pairstream::pairs {

void Basis::features(Rows rows, Dense& out) const {
  std::vector<Row> each(rows.size());
  for (std::size_t i = 0; i < each.size(); ++i) each[i] = rows[i];
  features(each, out);
}

Dense Basis::features(Rows rows) const {
  Dense out;
  features(rows, out);
  return out;
}

void Narrowing::persist(state::Archive& archive) {
  archive.field("kept", kept);
  archive.field("pool", pool);
  archive.require(kept.size() < pool.size() && (kept.size() + 1) % simd::lanes == 0 &&
                      std::ranges::max(kept) < pool.size(),
                  "the linear features that are kept must exist, and fill whole vectors");
}

SupportBasis::SupportBasis(SupportSet support, std::optional<Narrowing> narrowing)
    : support_(std::move(support)),
      narrowing_(std::move(narrowing)),
      whitener_(extended_by_identity(support_.radial_whitener())) {}

Dense SupportBasis::extended_by_identity(const simd::Matrix& radial) const {
  const std::size_t kept =
      narrowing_ ? support_.radial_width() + narrowing_->kept.size() + 1 : support_.width();
  Dense whole(kept, kept);
  for (std::size_t i = 0; i < kept; ++i) whole[i][i] = 1;
  for (std::size_t i = 0; i < radial.rows(); ++i) simd::widen(radial[i], whole[i]);
  return whole;
}

void SupportBasis::select(std::span<const float> all, std::span<double> out) const {
  const std::size_t plain = narrowing_ ? support_.radial_width() : width();
  simd::widen(all.first(plain), out);
  if (!narrowing_) return;
  const std::span<const float> linear = all.subspan(plain);
  std::ranges::transform(narrowing_->kept, &out[plain], [&](std::uint32_t k) { return linear[k]; });
  out[width() - 1] = simd::dot(narrowing_->pool, linear);
}

void SupportBasis::features(std::span<const Row> rows, std::span<double> out) const {
  alignas(64) std::array<float, SupportSet::max_width> narrow;
  const std::size_t stride = support_.width();
  for (std::size_t first = 0, run = 0; first < rows.size(); first += run) {
    run = std::min(std::bit_floor(narrow.size() / stride), rows.size() - first);
    support_.features(rows.subspan(first, run), narrow);
    for (std::size_t i = 0; i < run; ++i) {
      select(std::span(narrow).subspan(i * stride), out.subspan((first + i) * width()));
    }
  }
}

void SupportBasis::features(std::span<const Row> rows, Dense& out) const {
  simd::reshape(out, rows.size(), width());
  features(rows, out.values());
}

simd::Floats SupportBasis::on_support(std::span<const double> weights) const {
  simd::Floats all(weights.begin(), weights.end());
  if (!narrowing_) return all;
  const std::size_t plain = support_.radial_width();
  all.resize(plain);
  for (const float share : narrowing_->pool)
    all.push_back(share * static_cast<float>(weights.back()));
  for (std::size_t k = 0; k < narrowing_->kept.size(); ++k) {
    all[plain + narrowing_->kept[k]] = static_cast<float>(weights[plain + k]);
  }
  return all;
}

void SupportBasis::persist(state::Archive& archive) {
  archive.field("support", support_);
  archive.field("narrowing", narrowing_);
  archive.require(
      !narrowing_ || support_.radial_width() + narrowing_->pool.size() == support_.width(),
      "each linear feature must have its weight");
  if (archive.loading()) whitener_ = Transform(extended_by_identity(support_.radial_whitener()));
}

}  // namespace pairstream::pairs
