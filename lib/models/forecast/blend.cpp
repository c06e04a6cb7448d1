#include "models/forecast/blend.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace pairstream::forecasting {
namespace {

/// The regressor's penalty shrinks what it proposes, so it may be followed a little beyond that.
constexpr Proposals most_trust{1.25, 1, 1};
/// A proposal is weighted by less than a half until this many rows support it.
constexpr double prior_rows = 4;
/// A move is cut to this many typical moves.
constexpr double wildest_move = 50;

}  // namespace

Proposals propose(const ColumnMemory& memory, double learned_move) {
  // The regressor's move starts from the latest row, so it says nothing if that was missing.
  Proposals proposals{memory.age == 0 ? learned_move : 0, memory.fast_mean - memory.last,
                      memory.slow_mean - memory.last};
  for (double& proposal : proposals) proposal = std::isfinite(proposal) ? proposal : 0;
  return proposals;
}

double Blend::move(const Proposals& proposals) const {
  return std::inner_product(trust_.begin(), trust_.end(), proposals.begin(), 0.0);
}

double Blend::tamed(double move) const {
  const double limit = wildest_move * typical_move_;
  return moves_ > 0 ? std::clamp(move, -limit, limit) : move;
}

void Blend::learn(const Proposals& proposals, double move) {
  ++learned_;
  move = tamed(move);
  if (move != 0) {
    typical_move_ += rate_after(++moves_, least_rate_) * (std::abs(move) - typical_move_);
  }
  if (std::isnormal(typical_move_)) follow(proposals, move);
}

void Blend::follow(const Proposals& proposals, double move) {
  const double rate = rate_after(learned_, least_rate_);
  const double unit = 1 / typical_move_;
  Proposals scaled;
  for (std::size_t p = 0; p < proposal_count; ++p) {
    // The clamp limits what one wild proposal can do. The offset avoids slow subnormals.
    scaled[p] = std::clamp(proposals[p] * unit, -10 * wildest_move, 10 * wildest_move) + 1e-30;
  }
  move = move * unit + 1e-30;
  for (std::size_t p = 0; p < proposal_count; ++p) {
    agreements_[p] += rate * (scaled[p] * move - agreements_[p]);
    for (std::size_t q = 0; q < proposal_count; ++q) {
      double& product = products_[p * proposal_count + q];
      product += rate * (scaled[p] * scaled[q] - product);
    }
  }
  // One step of coordinate descent a row keeps up with the bounded least-squares trust.
  const std::size_t p = learned_ % proposal_count;
  const double* products = &products_[p * proposal_count];
  double unexplained = agreements_[p];
  for (std::size_t q = 0; q < proposal_count; ++q)
    unexplained -= q == p ? 0 : trust_[q] * products[q];
  trust_[p] = std::clamp(unexplained / (products[p] + prior_rows * rate), 0.0, most_trust[p]);
}

void Blend::persist(state::Archive& archive) {
  archive.field("learned", learned_);
  archive.field("moves", moves_);
  archive.field("typical_move", typical_move_);
  archive.require(typical_move_ >= 0, "a typical move must not be negative");
  archive.field("products", std::span(products_));
  archive.field("agreements", std::span(agreements_));
  archive.field("trust", std::span(trust_));
}

}  // namespace pairstream::forecasting
