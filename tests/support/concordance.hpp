#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace pairstream::testing {

/// The share of pairs with different outcomes that the scores order rightly, ties counting a half.
/// Exact, in O(n log n).
inline double concordance(std::span<const double> scores, std::span<const double> outcomes) {
  std::vector<double> sorted(scores.begin(), scores.end());
  std::ranges::sort(sorted);
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return outcomes[i]; });

  // A Fenwick tree over score positions counts the rows of lower outcome seen so far.
  std::vector<double> tree(scores.size() + 1);
  const auto count_before = [&](auto position) {
    double count = 0;
    for (std::size_t k = position - sorted.begin(); k > 0; k &= k - 1) count += tree[k];
    return count;
  };
  double right = 0;
  double pairs = 0;
  std::size_t lower = 0;
  for (const std::size_t i : order) {
    for (; outcomes[order[lower]] < outcomes[i]; ++lower) {
      std::size_t k = std::ranges::lower_bound(sorted, scores[order[lower]]) - sorted.begin() + 1;
      for (; k < tree.size(); k += k & (~k + 1)) ++tree[k];
    }
    const auto tied = std::ranges::equal_range(sorted, scores[i]);
    right += (count_before(tied.begin()) + count_before(tied.end())) / 2;
    pairs += static_cast<double>(lower);
  }
  return right / pairs;
}

}  // namespace pairstream::testing
