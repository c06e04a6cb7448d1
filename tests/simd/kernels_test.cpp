// Each vector kernel against a plain loop in double precision, on every instruction set.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/random.hpp"
#include "simd/cholesky.hpp"
#include "simd/kernel_row.hpp"
#include "simd/pairs.hpp"
#include "simd/sort.hpp"
#include "support/targets.hpp"

namespace pairstream::simd {
namespace {

/// Sums of up to 200 products of numbers below 1, each rounded to single precision.
constexpr double float_sum_tolerance = 1e-4;

Matrix random_matrix(std::size_t rows, std::size_t columns, Random& random) {
  Matrix matrix(rows, columns);
  for (float& value : matrix.values()) value = static_cast<float>(2 * random.uniform() - 1);
  return matrix;
}

/// The largest gap between `actual(i, j)` and sum_k a(i, k) b(k, j).
template <class Actual, class A, class B>
double product_error(std::size_t m, std::size_t inner, std::size_t n, Actual actual, A a, B b) {
  double worst = 0;
  for (std::size_t i = 0; i < m; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      double sum = 0;
      for (std::size_t k = 0; k < inner; ++k) sum += static_cast<double>(a(i, k)) * b(k, j);
      const double error = std::abs(actual(i, j) - sum);
      if (!(error <= worst)) worst = error;
    }
  }
  return worst;
}

auto entries(const Matrix& matrix) {
  return [&](std::size_t i, std::size_t j) { return matrix[i][j]; };
}

auto transposed_entries(const Matrix& matrix) {
  return [&](std::size_t i, std::size_t j) { return matrix[j][i]; };
}

void check_products(std::size_t rows, std::size_t columns) {
  CAPTURE(rows);
  CAPTURE(columns);
  Random random(rows);
  const Matrix a = random_matrix(rows, columns, random);
  const Matrix x = random_matrix(1, 208, random);
  Matrix out(1, 208);
  dot_rows(a, x[0], out[0]);
  CHECK(product_error(1, columns, rows, entries(out), entries(x), transposed_entries(a)) <
        float_sum_tolerance);
  out = Matrix(1, 208);
  add_rows(a, x[0], out[0]);
  CHECK(product_error(1, rows, columns, entries(out), entries(x), entries(a)) <
        float_sum_tolerance);

  const Matrix upper = gram(a);
  const auto symmetric = [&](std::size_t i, std::size_t j) {
    return upper[std::min(i, j)][std::max(i, j)];
  };
  CHECK(product_error(columns, rows, columns, symmetric, transposed_entries(a), entries(a)) <
        float_sum_tolerance);

  Matrix lower = random_matrix(columns, columns, random);
  for (std::size_t i = 0; i < columns; ++i) std::ranges::fill(lower[i].subspan(i + 1), 0.F);
  const Matrix product = times_lower_transposed(a, lower);
  CHECK(product_error(rows, columns, columns, entries(product), entries(a),
                      transposed_entries(lower)) < float_sum_tolerance);
}

TEST_CASE("matrix products match plain loops on either side of each tile size") {
  testing::for_each_target([](const std::string& target) {
    CAPTURE(target);
    for (const std::size_t rows : {0, 1, 15, 17, 50}) {
      for (const std::size_t columns : {16, 64, 160}) check_products(rows, columns);
    }
  });
}

TEST_CASE("a Cholesky factor solves its system, and stays finite on a singular one") {
  testing::for_each_target([](const std::string& target) {
    CAPTURE(target);
    Random random(1);
    const Matrix rows = random_matrix(20, 48, random);
    const Matrix a = gram(rows);
    const auto regular = [&](std::size_t i, std::size_t j) {
      return a[std::min(i, j)][std::max(i, j)] + (i == j ? 2 : 0);
    };
    const Matrix b = random_matrix(1, 48, random);
    Matrix x = b;
    Cholesky(a, 2).solve(x[0]);
    CHECK(product_error(1, 48, 48, entries(b), entries(x), regular) < float_sum_tolerance);
    // With W = U^-T, W' W is the inverse.
    const Matrix inverse = gram(Cholesky(a, 2).whiten(identity(48)));
    const auto symmetric = [&](std::size_t i, std::size_t j) {
      return inverse[std::min(i, j)][std::max(i, j)];
    };
    CHECK(product_error(48, 48, 48, entries(identity(48)), symmetric, regular) <
          float_sum_tolerance);
    x = b;
    Cholesky(a, 0).solve(x[0]);
    CHECK(std::isfinite(dot(x[0], x[0])));
  });
}

TEST_CASE("kernel rows made together equal those made alone, bit for bit") {
  testing::for_each_target([](const std::string& target) {
    CAPTURE(target);
    Random random(1);
    const Matrix centres = random_matrix(5, 240, random);
    const Matrix z = random_matrix(5, 5, random);
    Matrix together(5, 240);
    radial_rows(z, {centres, 0.3F, false}, together.values().data(), together.columns());
    Floats alone(240);
    for (std::size_t i = 0; i < z.rows(); ++i) {
      radial_row(z[i].data(), {centres, 0.3F, false}, alone.data());
      CHECK(std::ranges::equal(together[i], alone));
    }
  });
}

TEST_CASE("a kernel row is within a few roundings of the exact one") {
  testing::for_each_target([](const std::string& target) {
    CAPTURE(target);
    Random random(1);
    const Matrix centres = random_matrix(5, 240, random);
    const Matrix z = random_matrix(1, 5, random);
    Floats out(240);
    for (const float gamma : {0.01F, 1.F, 1e6F}) {
      for (const bool root : {false, true}) {
        radial_row(z[0].data(), {centres, gamma, root}, out.data());
        for (std::size_t j = 0; j < out.size(); ++j) {
          double distance = 0;
          for (std::size_t k = 0; k < 5; ++k) distance += std::pow(z[0][k] - centres[k][j], 2);
          CHECK(std::abs(out[j] - std::exp(-gamma * (root ? std::sqrt(distance) : distance))) <
                3e-7);
        }
      }
    }
  });
}

TEST_CASE("standardising keeps the digits of large readings and gives zero for missing ones") {
  testing::for_each_target([](const std::string& target) {
    CAPTURE(target);
    for (const std::size_t count : {1, 7, 8, 9, 15}) {
      std::vector<double> x(count, 1e9 + 0.03);
      const std::vector<double> centre(count, 1e9);
      const std::vector<double> inverse_scale(count, 100);
      const std::vector<float> stretch(count, 2);
      std::vector<float> z(count);
      x.front() = 1e308;
      x.back() = NAN;
      standardise(x, {centre.data(), inverse_scale.data(), {}, stretch.data(), true}, z.data());
      CHECK(z.back() == 0);
      if (count == 1) continue;
      CHECK(z.front() == doctest::Approx(2 * squash_limit));
      for (std::size_t j = 1; j + 1 < count; ++j) CHECK(z[j] == doctest::Approx(2 * 2.4));
    }
  });
}

/// The row after one run of partners, which these are to meet.
constexpr PairRun one_run{partner_lanes, 0, partner_lanes};

PairRows pair_rows(double own_outcome, const std::vector<double>& outcomes) {
  PairRows rows(partner_lanes + 1);
  std::ranges::fill(rows.exact, 1.F);
  std::fill_n(rows.weight.begin(), outcomes.size(), 1.F);
  for (std::size_t j = 0; j < outcomes.size(); ++j) rows.set_outcome(j, outcomes[j]);
  rows.set_outcome(one_run.row, own_outcome);
  rows.weight[one_run.row] = 1;
  return rows;
}

TEST_CASE("a pair counts only where its order is known") {
  testing::for_each_target([](const std::string& target) {
    CAPTURE(target);
    // Against a row of outcome 1 and score 0: below, above, tied, and the same three as bounds.
    PairRows rows = pair_rows(1, {0, 2, 1, 0, 2, 1});
    std::ranges::copy(std::array{1, 1, 1, 0, 0, 0}, rows.exact.begin());
    std::ranges::copy(std::array{1, 2, 4, 8, 16, 32}, rows.weight.begin());
    std::fill_n(rows.score.begin(), partner_lanes, -1.F);
    std::vector<double> u(partner_lanes);
    std::vector<double> t(partner_lanes);
    std::vector<double> ones(partner_lanes, 1);
    const PairTerms terms{u.data(), t.data(), ones.data(), ones.data()};
    pair_gaps(rows, one_run, terms);
    const PairSums sums = sum_pairs(rows, one_run, terms);
    CHECK(std::ranges::equal(std::span(rows.slope).first(7), std::array{-1, -2, -4, -8, 0, 0, 0}));
    for (const PairSums& each : {sums, sum_logistic_pairs(rows, one_run)}) {
      CHECK(each.ordered == 1 + 2 + 8);
      CHECK(each.agreement == 1 - 2 + 8);
    }
    rows.exact[one_run.row] = 0;
    CHECK(sum_pairs(rows, one_run, terms).slope == 2);
    CHECK(sum_logistic_pairs(rows, one_run).ordered == 2);
  });
}

TEST_CASE("logistic pairs tell apart any two outcomes that differ") {
  testing::for_each_target([](const std::string& target) {
    CAPTURE(target);
    const std::vector<double> outcomes{-1e308,    -1 - 4e-7, -1 - 6e-7, -1 - 3e-16, -1,
                                       -5e-324,   -0.0,      0,         5e-324,     1,
                                       1 + 3e-16, 1 + 4e-7,  1 + 6e-7,  1e308};
    for (const double own : outcomes) {
      PairRows rows = pair_rows(own, outcomes);
      sum_logistic_pairs(rows, one_run);
      for (std::size_t j = 0; j < outcomes.size(); ++j) {
        CHECK(2 * rows.slope[j] == int{own > outcomes[j]} - int{own < outcomes[j]});
      }
    }
  });
}

TEST_CASE("logistic pairs match the formula, out to margins that saturate") {
  testing::for_each_target([](const std::string& target) {
    CAPTURE(target);
    const std::array<float, 8> scores{0, 0.3, -2, 9, -25, 25, 1e30, -1e30};
    for (const double order : {-1.0, 0.0, 1.0}) {
      PairRows rows = pair_rows(order, std::vector<double>(scores.size()));
      std::ranges::copy(scores, rows.score.begin());
      sum_logistic_pairs(rows, one_run);
      for (std::size_t j = 0; j < scores.size(); ++j) {
        const double wrong = 1 / (1 + std::exp(-order * scores[j]));
        const double right = 1 / (1 + std::exp(order * scores[j]));
        CHECK(rows.slope[j] == doctest::Approx(order * wrong).scale(1e-7));
        CHECK(rows.curvature[j] == doctest::Approx(order * order * wrong * right).scale(1e-7));
      }
    }
  });
}

TEST_CASE("columns sorted together equal those sorted alone, at any length") {
  testing::for_each_target([](const std::string& target) {
    CAPTURE(target);
    Random random(1);
    for (const std::size_t rows : {0, 1, 2, 3, 5, 16, 17, 100, 384}) {
      std::vector<double> table(rows * sorted_together);
      for (double& value : table) value = static_cast<double>(random.below(200));
      const auto column = [&](std::size_t j) {
        std::vector<double> values(rows);
        for (std::size_t i = 0; i < rows; ++i) values[i] = table[i * sorted_together + j];
        return values;
      };
      std::vector<std::vector<double>> expected(sorted_together);
      for (std::size_t j = 0; j < sorted_together; ++j) std::ranges::sort(expected[j] = column(j));
      sort_columns(table);
      for (std::size_t j = 0; j < sorted_together; ++j) CHECK(column(j) == expected[j]);
    }
  });
}

}  // namespace
}  // namespace pairstream::simd
