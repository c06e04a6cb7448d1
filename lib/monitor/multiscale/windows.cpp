#include "monitor/multiscale/windows.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace pairstream::multiscale {

namespace of_scale = simd::scale_field;

void Windows::advance(std::uint64_t tick, const Learning& learning, const Screen& screen,
                      std::vector<std::size_t>& suspects) {
  const std::size_t due = std::min<std::size_t>(std::countr_zero(tick) + 1, layout_.scales);
  simd::end_blocks(table_, due, layout_.scales, learning, screen, suspects);
  // Only a corrupt checkpoint has values in the padding.
  while (!suspects.empty() && suspects.back() >= series_) suspects.pop_back();
}

void Windows::interrupt(std::size_t series, std::size_t first, std::size_t end) {
  for (std::size_t k = first; k < std::min(end, layout_.scales); ++k) {
    for (const std::size_t field : {of_scale::sum, of_scale::weight, of_scale::filled})
      table_(series, k * of_scale::size + field) = 0;
  }
}

void Windows::restart(std::size_t series, std::span<const Reference> references) {
  table_.fill(series, 0);
  for (std::size_t k = 0; k < std::min(references.size(), layout_.scales); ++k)
    set_references(series, k, references[k]);
}

void Windows::forget(std::size_t series, std::size_t kept_scales) {
  for (std::size_t k = 0; k < layout_.scales; ++k) set_references(series, k, {});
  interrupt(series, kept_scales, layout_.scales);
}

void Windows::trust(std::size_t series) {
  for (std::size_t k = 0; k < layout_.scales; ++k) {
    for (std::size_t f = 0; f < simd::reference_field::size; ++f)
      table_(series, k * of_scale::size + of_scale::trusted + f) =
          at(series, k, of_scale::learned + f);
  }
}

Reference Windows::trusted(std::size_t series, std::size_t k) const {
  const auto field = [&](std::size_t f) { return at(series, k, of_scale::trusted + f); };
  using namespace simd::reference_field;
  return {field(count), field(mean), field(variance), field(stride), field(peak)};
}

void Windows::set_references(std::size_t series, std::size_t k, const Reference& reference) {
  const auto values = std::bit_cast<std::array<float, simd::reference_field::size>>(reference);
  for (std::size_t f = 0; f < values.size(); ++f) {
    table_(series, k * of_scale::size + of_scale::learned + f) = values[f];
    table_(series, k * of_scale::size + of_scale::trusted + f) = values[f];
  }
}

}  // namespace pairstream::multiscale
