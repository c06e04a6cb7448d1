#pragma once

#include <array>
#include <cstdint>

#include "simd/cholesky.hpp"
#include "simd/outer.hpp"
#include "simd/quad.hpp"

namespace pairstream::forecasting {

/// What a correction is made from, each in the key's unit for the column.
using Terms = std::array<float, simd::lanes>;

/// Room for solving, which all corrections share.
struct Workspace {
  simd::Matrix products{simd::lanes, simd::lanes};
  simd::Cholesky factor{products, 1};
};

/// A robust ridge regression for one column at one lead, over all keys. It is followed only as far
/// as its forecasts, made before their readings were seen, have lately helped.
class Correction {
 public:
  struct Memory {
    double rows;   ///< The longest that an example counts for.
    double ridge;  ///< The penalty, as a number of examples with a target of zero.
  };

  [[nodiscard]] float predict(const Terms& terms) const {
    simd::Quad sum{};
    for (std::size_t k = 0; k < terms.size(); k += 4) {
      sum += simd::load_quad(&weights_[k]) * simd::load_quad(&terms[k]);
    }
    return simd::sum_of(sum);
  }
  [[nodiscard]] float trust() const { return resting() ? 0 : trust_; }
  /// Whether it has long been of no use. A few of the examples will then do, to see if that
  /// changes.
  [[nodiscard]] bool resting() const { return resting_ != 0; }

  /// `predicted` is what `predict` gave for these terms when they were new.
  void learn(const Terms& terms, float predicted, float target, Memory memory, Workspace& room);
  /// Fades the examples so far quickly, because the terms have a new meaning.
  void unsettle();

  static void members(Correction& correction, auto visit) {
    visit("sums", correction.sums_);
    visit("weights", correction.weights_);
    visit("examples", correction.examples_);
    visit("unsolved", correction.unsolved_);
    visit("total", correction.total_);
    visit("typical_error", correction.typical_error_);
    visit("squared_error", correction.squared_error_);
    visit("agreement", correction.agreement_);
    visit("power", correction.power_);
    visit("trust", correction.trust_);
    visit("resting", correction.resting_);
  }

 private:
  void solve(Memory memory, Workspace& room);

  alignas(sizeof(Terms)) simd::NormalSums sums_{};
  Terms weights_{};
  std::uint64_t examples_ = 0;
  std::uint32_t unsolved_ = 0;  ///< Examples since the weights were found.
  float total_ = 0;             ///< The faded count of those in the sums.
  float typical_error_ = 0;
  float squared_error_ = 0;
  /// Running means of the prediction's product with the target, and with itself.
  float agreement_ = 0;
  float power_ = 0;
  float trust_ = 0;
  std::uint8_t resting_ = 0;
};

}  // namespace pairstream::forecasting
