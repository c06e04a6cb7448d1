// Learns with a custom loss: the squared hinge, max(0, 1 - sign(u) t)^2.
#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <pairstream/ranker.hpp>

namespace {

class SquaredHinge final : public pairstream::LossFunction {
 public:
  [[nodiscard]] std::string name() const override { return "squared_hinge"; }
  [[nodiscard]] double value(double u, double t) const override {
    return std::pow(shortfall(u, t), 2);
  }
  void derivatives(std::span<const double> u, std::span<const double> t, std::span<double> slope,
                   std::span<double> curvature) const override {
    for (std::size_t k = 0; k < u.size(); ++k) {
      slope[k] = -2 * std::copysign(shortfall(u[k], t[k]), u[k]);
      curvature[k] = slope[k] != 0 ? 2 : 0;
    }
  }
  [[nodiscard]] std::optional<double> lipschitz() const override { return std::nullopt; }

 private:
  static double shortfall(double u, double t) {
    return u == 0 ? 0 : std::max(0.0, 1 - std::copysign(1.0, u) * t);
  }
};

}  // namespace

int main() {
  const pairstream::Loss loss(std::make_shared<SquaredHinge>());
  pairstream::Ranker ranker(/*dimension=*/1, {.loss = loss});
  for (int t = 0; t < 2000; ++t) {
    const double offset = std::sin(t);
    ranker.update(std::array{offset}, /*outcome=*/offset * offset);
  }

  // A checkpoint holds only the name of such a loss, so loading takes the loss too.
  const auto restored = pairstream::Ranker::load(ranker.save(), loss);
  const double margin = restored.compare(std::array{-0.9}, std::array{0.1});
  std::cout << "far from the centre outranks near it by " << margin << '\n';
  return margin > 0 ? 0 : 1;
}
