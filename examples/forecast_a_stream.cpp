// Forecasts a sensor five rows ahead, and asks how likely its next reading is to pass a limit.
#include <array>
#include <iostream>
#include <pairstream/conditional_embedding.hpp>
#include <pairstream/forecaster.hpp>
#include <pairstream/simulate.hpp>

int main() {
  pairstream::Simulator sensor({.process = "ar", .sensors = 1});
  pairstream::Forecaster forecaster(/*dimension=*/1, {.horizon = 5});
  pairstream::ConditionalEmbedding next(/*dimension=*/1, /*outputs=*/1);

  std::array previous{pairstream::missing};
  for (int t = 0; t < 20'000; ++t) {
    const std::array temperature{70 + 5 * sensor.next().readings[0]};
    forecaster.update(temperature);
    if (t > 0) next.update(previous, temperature);
    previous = temperature;
  }

  const pairstream::Forecast forecast = forecaster.forecast();
  std::cout << "now " << previous[0] << "; in five rows " << forecast.value[0] << ", 90% between "
            << forecast.lower[0] << " and " << forecast.upper[0] << '\n';

  // The threshold and the function can be chosen after learning.
  const std::array hot{79.0};
  const double overshoot =
      next.expectation(hot, [](pairstream::Row y) { return y[0] > 80 ? y[0] - 80 : 0; });
  std::cout << "after 79: passes 80 with probability " << next.probability_above(hot, 80) << ", by "
            << overshoot << " on average; 95% stay under " << next.quantile(hot, 0.95) << '\n';

  return forecaster.summary().error_ratio.value_or(1) < 1 ? 0 : 1;
}
