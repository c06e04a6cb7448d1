#include "models/pairs/pair_set.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace pairstream::pairs {
namespace {

/// The matrices of a block of this many rows a side fit in a second-level cache.
constexpr std::size_t chunk_rows = 128;
constexpr std::size_t least_group = 32;
/// The features of wide rows are slow to compute, and take little more room than the rows do.
constexpr std::size_t kept_per_reading = 3;

std::size_t parts_of(std::size_t count, std::size_t most) { return (count + most - 1) / most; }

std::vector<std::size_t> shuffled_labelled(std::span<const double> outcomes, std::uint64_t seed) {
  Random random(seed);
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (std::isnan(outcomes[i])) continue;
    order.push_back(i);
    std::swap(order.back(), order[random.below(order.size())]);
  }
  return order;
}

}  // namespace

Examples Examples::of(const Sample& sample) {
  Examples examples;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    examples.rows.push_back(sample.row(i));
    examples.outcomes.push_back(sample.outcome(i).value);
    examples.weights.push_back(sample.weight(i));
  }
  return examples;
}

Examples Examples::where(const std::function<bool(std::size_t)>& test) const {
  Examples some;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (!test(i)) continue;
    some.rows.push_back(rows[i]);
    some.outcomes.push_back(outcomes[i]);
    some.weights.push_back(weights[i]);
  }
  return some;
}

PairSet::PairSet(std::shared_ptr<const Basis> basis, std::size_t dimension,
                 const Examples& examples, std::uint64_t max_pairs, std::uint64_t seed)
    : dimension_(dimension),
      matched_(!examples.rows.empty() && examples.rows[0].size() != dimension) {
  const std::vector<std::size_t> order = shuffled_labelled(examples.outcomes, seed);
  const std::size_t count = order.size();
  if (matched_ || count == 0) {
    groups_ = parts_of(count, chunk_rows);
  } else {
    // A group that fills whole vectors wastes no lanes.
    const std::size_t allowed = max_pairs / count;
    const std::size_t group = allowed >= count ? count : allowed / simd::lanes * simd::lanes;
    groups_ = parts_of(count, std::max(group, least_group));
    chunks_per_group_ = parts_of(parts_of(count, groups_), chunk_rows);
  }
  const std::size_t members = matched_ ? 2 : 1;
  sources_.resize(members * order.size());
  values_.reserve(sources_.size() * dimension);
  outcomes_.reserve(sources_.size());
  for (std::size_t chunk = 0; chunk < chunks(); ++chunk) {
    const std::size_t member = chunk % members;
    const std::size_t first = start_of(chunk);
    for (std::size_t i = 0; first + i < start_of(chunk + 1); ++i) {
      const std::size_t source = order[start_of(chunk - member) / members + i];
      const Row row = examples.rows[source].subspan(member * dimension, dimension);
      sources_[first + i] = source;
      values_.insert(values_.end(), row.begin(), row.end());
      outcomes_.push_back(examples.outcomes[source]);
    }
  }
  reweigh(examples.weights);
  rebase(std::move(basis));
}

std::size_t PairSet::start_of(std::size_t chunk) const {
  // The longer chunks come first, so that blocks seldom change their shape.
  if (!matched_)
    return sources_.size() / chunks() * chunk + std::min(chunk, sources_.size() % chunks());
  const std::size_t count = sources_.size() / 2;
  return chunk / 2 * count / groups_ + (chunk + 1) / 2 * count / groups_;
}

void PairSet::reweigh(std::span<const double> weights) {
  weights_.resize(sources_.size());
  std::ranges::transform(sources_, weights_.begin(), [&](std::size_t i) { return weights[i]; });
  const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0) / (matched_ ? 2 : 1);
  for (double& weight : weights_) weight = total > 0 ? weight / total : 0;
  for (Side& side : kept_) label(side);
}

void PairSet::rebase(std::shared_ptr<const Basis> basis) {
  basis_ = std::move(basis);
  const std::size_t room = most_kept_values + kept_per_reading * values_.size();
  kept_.resize(groups_ == 1 || sources_.size() * basis_->width() <= room ? chunks() : 0);
  for (std::size_t chunk = 0; chunk < kept_.size(); ++chunk) load(chunk, kept_[chunk]);
}

void PairSet::load(std::size_t chunk, Side& side) const {
  side.first = start_of(chunk);
  basis_->features(rows().slice(side.first, start_of(chunk + 1) - side.first), side.features);
  label(side);
}

void PairSet::label(Side& side) const {
  side.clear_labels();
  std::ranges::copy(outcomes().subspan(side.first, side.size()), side.outcomes.begin());
  std::ranges::copy(weights().subspan(side.first, side.size()), side.weights.begin());
}

const Side& PairSet::fetch(std::size_t chunk, Side& room) const {
  if (!kept_.empty()) return kept_[chunk];
  load(chunk, room);
  return room;
}

std::uint64_t PairSet::count() const {
  if (matched_) return sources_.size() / 2;
  std::uint64_t pairs = 0;
  for (std::size_t group = 0; group < groups_; ++group) {
    const std::uint64_t size = group_rows(group).second;
    pairs += size * size;
  }
  return pairs;
}

void PairSet::features(std::span<const std::size_t> places, Dense& out) const {
  if (kept_.empty()) {
    std::vector<Row> chosen(places.size());
    std::ranges::transform(places, chosen.begin(), [&](std::size_t i) { return rows()[i]; });
    basis_->features(chosen, out);
    return;
  }
  simd::reshape(out, places.size(), basis_->width());
  auto side = kept_.begin();
  for (std::size_t k = 0; k < places.size(); ++k) {
    while (places[k] >= side->first + side->size()) ++side;
    std::ranges::copy(side->features[places[k] - side->first], out[k].begin());
  }
}

std::pair<std::size_t, std::size_t> PairSet::group_rows(std::size_t group) const {
  const std::size_t first = start_of(group * chunks_per_group_);
  return {first, start_of((group + 1) * chunks_per_group_) - first};
}

double PairSet::partner_share(std::size_t group_size) const {
  if (group_size <= 1) return 1;
  return static_cast<double>(group_size - 1) / static_cast<double>(sources_.size() - 1);
}

void PairSet::visit_groups(const std::function<void(std::span<const Side>)>& visitor) const {
  std::vector<Side> room(kept_.empty() ? chunks_per_group_ : 0);
  for (std::size_t first = 0; first < chunks(); first += chunks_per_group_) {
    for (std::size_t k = 0; k < room.size(); ++k) load(first + k, room[k]);
    visitor(kept_.empty() ? room : std::span(kept_).subspan(first, chunks_per_group_));
  }
}

void PairSet::visit(Form form, const Visitor& visitor) const {
  PairBlock block(form);
  visit_groups([&](std::span<const Side> sides) {
    if (matched_) {
      block.match(sides[0], sides[1]);
      visitor(block);
      return;
    }
    const double share =
        partner_share(sides.back().first + sides.back().size() - sides.front().first);
    for (std::size_t k = 0; k < sides.size(); ++k) {
      block.cross(sides[k], sides[k], 1 / share);
      visitor(block);
      // Swapping a pair changes nothing, so one order stands for both.
      for (const Side& right : sides.subspan(k + 1)) {
        block.cross(sides[k], right, 2 / share);
        visitor(block);
      }
    }
  });
}

void PairSet::visit_against(const PairSet& other, std::uint64_t max_pairs, Form form,
                            const Visitor& visitor, const RowVisitor& finished) const {
  const std::uint64_t all_pairs = sources_.size() * other.sources_.size();
  const double share = std::min(1.0, static_cast<double>(max_pairs) / all_pairs);
  const std::size_t reach = std::max<std::size_t>(1, share * other.chunks());
  PairBlock block(form);
  Side room;
  std::size_t turn = 0;
  visit_rows([&](const Side& own) {
    for (std::size_t k = 0; k < reach; ++k) {
      const Side& theirs = other.fetch(turn++ % other.chunks(), room);
      const double factor = static_cast<double>(other.chunks()) / static_cast<double>(reach);
      block.cross(own, theirs, factor);
      visitor(block);
    }
    if (finished) finished(own);
  });
}

void PairSet::visit_rows(const RowVisitor& visitor) const {
  Side room;
  for (std::size_t chunk = 0; chunk < chunks(); ++chunk) visitor(fetch(chunk, room));
}

}  // namespace pairstream::pairs
