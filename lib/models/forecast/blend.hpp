#pragma once

#include <array>
#include <cstdint>

#include "models/forecast/column_memory.hpp"
#include "state/archive.hpp"

namespace pairstream::forecasting {

/// Proposals for how far a column will move from its last value: the regressor's, and the way back
/// to a fast and to a slow running mean.
inline constexpr std::size_t proposal_count = 3;
using Proposals = std::array<double, proposal_count>;

[[nodiscard]] Proposals propose(const ColumnMemory& memory, double learned_move);

/// How far one column follows each proposal at one lead, by bounded least squares over all keys.
class Blend {
 public:
  /// The weights of the proposals, called trust, are estimated from about this many rows.
  explicit Blend(double rows) : least_rate_(1 / rows) {}

  [[nodiscard]] double move(const Proposals& proposals) const;
  void learn(const Proposals& proposals, double move);
  /// The move, cut short if it is so large that it would dominate least squares.
  [[nodiscard]] double tamed(double move) const;
  [[nodiscard]] std::uint64_t learned() const { return learned_; }

  void persist(state::Archive& archive);

 private:
  void follow(const Proposals& proposals, double move);

  double least_rate_;
  std::uint64_t learned_ = 0;
  std::uint64_t moves_ = 0;  ///< The count of moves that were not zero.
  double typical_move_ = 0;
  /// Running means, in units of the typical move, of the proposals' products with each other and
  /// with the move that came.
  std::array<double, proposal_count * proposal_count> products_{};
  Proposals agreements_{};
  Proposals trust_{};
};

}  // namespace pairstream::forecasting
