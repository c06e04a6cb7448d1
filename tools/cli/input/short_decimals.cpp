#include "input/short_decimals.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "pairstream/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "input/short_decimals.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pairstream::cli::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A lane holds eight characters of one cell, with the first in its lowest byte.
using WordTag = hn::CappedTag<std::uint64_t, 8>;
using RealTag = hn::Rebind<double, WordTag>;
using Words = hn::Vec<WordTag>;

constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;

HWY_INLINE Words all(std::uint64_t value) { return hn::Set(WordTag(), value); }

/// 1 in each byte that is above 9.
HWY_INLINE Words above_nine(Words bytes) {
  return hn::ShiftRight<7>((bytes + all(0x76 * each_byte)) | bytes) & all(each_byte);
}

/// 0xFF in each byte that is 1. For other words, 255 times the word.
HWY_INLINE Words times_255(Words words) { return hn::ShiftLeft<8>(words) - words; }

/// Joins neighbouring digits into pairs, the pairs into fours, and the fours into one number.
HWY_INLINE hn::Vec<RealTag> number_of(Words digits) {
  const Words pairs = hn::ShiftRight<8>(digits * all(1 + (10U << 8U))) & all(0x00FF'00FF'00FF'00FF);
  const Words fours =
      hn::ShiftRight<16>(pairs * all(1 + (100U << 16U))) & all(0x0000'FFFF'0000'FFFF);
  const Words eight = hn::ShiftRight<32>(fours * all(1 + (10'000ULL << 32U)));
  return hn::ConvertTo(RealTag(), hn::BitCast(hn::RebindToSigned<WordTag>(), eight));
}

/// With the mark taken out and zeros added, a cell is a whole number of 15 digits. That and the
/// power of ten are both exact doubles, so one division rounds as a general parser would.
HWY_INLINE hn::Vec<RealTag> read_lanes(Words head, Words tail, Words size, Words mark) {
  const Words zero = all(0);
  const Words one = all(1);
  const auto has_tail = hn::Ne(hn::ShiftRight<3>(size), zero);
  const Words end = one << hn::ShiftLeft<3>(size & all(7));  // 1 in the byte after the cell.
  head = (head ^ all('0' * each_byte)) & hn::IfThenElse(has_tail, all(UINT64_MAX), end - one);
  tail = (tail ^ all('0' * each_byte)) & hn::IfThenElseZero(has_tail, end - one);
  const auto negative = hn::Eq(head & all(0xFF), all('-' ^ '0'));
  head = hn::AndNot(hn::IfThenElseZero(negative, all(0xFF)), head);

  const Words others = above_nine(head);
  // 1 in the byte of the mark, or else in the byte after a whole number.
  const Words point =
      hn::IfThenElse(hn::Eq(others, zero), hn::IfThenZeroElse(has_tail, end), others);
  head = head ^ ((mark ^ all('0' * each_byte)) & times_255(others));
  const Words faults = (head & times_255(others)) | (others & (others - one)) | above_nine(tail) |
                       hn::ShiftRight<4>(size);
  const Words after_a_digit =
      hn::IfThenElse(negative, hn::ShiftRight<16>(point), hn::ShiftRight<8>(point));
  const auto is_short = hn::AndNot(hn::Eq(after_a_digit, zero), hn::Eq(faults, zero));
  head = head + times_255(head & (point - one));  // Moves the whole part into the mark's place.

  const RealTag real;
  const auto shift = hn::Set(real, 1e8);
  const auto scale = hn::IfThenElse(hn::RebindMask(real, negative), hn::Neg(shift), shift);
  const auto value = (number_of(head) * shift + number_of(tail)) / (number_of(point) * scale);
  return hn::IfThenElse(hn::RebindMask(real, is_short), value, hn::Set(real, missing));
}

void read_short_decimals(std::span<const std::string_view> cells, std::span<const char> marks,
                         std::span<const std::size_t> columns, std::vector<double>& values) {
  static constexpr std::array<char, 16> blank{};
  // A vector load stalls on words that were stored just before, so many cells are gathered first.
  constexpr std::size_t group = 64;
  const WordTag tag;
  std::array<std::uint64_t, group + 8> heads;
  std::array<std::uint64_t, group + 8> tails;
  std::array<std::uint64_t, group + 8> sizes;
  std::array<std::uint64_t, group + 8> cell_marks;
  values.resize(columns.size() + 8);  // Room for a whole vector.
  for (std::size_t first = 0; first < columns.size(); first += group) {
    const std::size_t count = std::min(group, columns.size() - first);
    for (std::size_t j = 0; j < count; ++j) {
      const std::size_t column = columns[first + j];
      const std::string_view cell = cells[column];
      const char* text = cell.empty() ? blank.data() : cell.data();
      std::memcpy(&heads[j], text, 8);
      std::memcpy(&tails[j], text + 8, 8);
      sizes[j] = cell.size();
      cell_marks[j] = static_cast<unsigned char>(marks[column]) * each_byte;
    }
    for (auto* words : {&heads, &tails, &sizes, &cell_marks})
      hn::StoreU(all(0), tag, &(*words)[count]);
    for (std::size_t j = 0; j < count; j += hn::Lanes(tag)) {
      hn::StoreU(read_lanes(hn::LoadU(tag, &heads[j]), hn::LoadU(tag, &tails[j]),
                            hn::LoadU(tag, &sizes[j]), hn::LoadU(tag, &cell_marks[j])),
                 RealTag(), &values[first + j]);
    }
  }
}

}  // namespace pairstream::cli::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pairstream::cli {

HWY_EXPORT(read_short_decimals);

void read_short_decimals(std::span<const std::string_view> cells, std::span<const char> marks,
                         std::span<const std::size_t> columns, std::vector<double>& values) {
  HWY_DYNAMIC_DISPATCH(read_short_decimals)(cells, marks, columns, values);
}

}  // namespace pairstream::cli
#endif
