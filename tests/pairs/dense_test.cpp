#include "simd/dense.hpp"

#include <doctest/doctest.h>

#include <Eigen/Core>

#include "core/random.hpp"
#include "support/targets.hpp"

namespace pairstream::simd {
namespace {

using Plain = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Dense random_dense(std::size_t rows, std::size_t columns, Random& random) {
  Dense matrix(rows, columns);
  for (double& value : matrix.values()) value = random.uniform() - 0.5;
  return matrix;
}

Plain plain(const Dense& a) { return Plain::Map(a.values().data(), a.rows(), a.columns()); }

bool agree(const Dense& found, const Plain& expected) {
  return (plain(found) - expected).norm() < 1e-12;
}

Dense product_within_extents(const Dense& a, const Dense& b) {
  Dense out;
  multiply(a, b, out, extents(a), extents(transposed(b)));
  return out;
}

void check_products(std::size_t rows, std::size_t width) {
  Random random(rows);
  const Dense a = random_dense(rows, width, random);
  const Dense b = random_dense(rows, width, random);
  const Dense square = random_dense(width, width, random);
  CHECK(agree(product(a, square), plain(a).lazyProduct(plain(square))));
  CHECK(plain(transposed(a)).leftCols(rows) == plain(a).transpose());

  const auto narrowed = [](const Dense& wide) {
    Matrix narrow(wide.rows(), wide.columns());
    std::ranges::copy(wide.values(), narrow.values().begin());
    return narrow;
  };
  Matrix narrow;
  multiply(narrowed(a), narrowed(square), narrow);
  Dense sum(rows, width);
  widen(narrow.values(), sum.values());
  CHECK((plain(sum) - plain(product(a, square))).norm() < 1e-4);  // Single precision.

  sum = square;
  add_transposed_product(a, b, sum);
  CHECK(agree(sum, plain(square) + plain(a).transpose().lazyProduct(plain(b))));

  sum.reset(width, width);
  add_transposed_product(a, a, sum, Part::upper);
  mirror_upper(sum);
  CHECK(agree(sum, plain(a).transpose().lazyProduct(plain(a))));

  Dense upper = square;
  for (std::size_t i = 0; i < width; ++i) std::ranges::fill(upper[i].first(i), 0.0);
  CHECK(agree(product_within_extents(a, upper), plain(a).lazyProduct(plain(upper))));
  const Dense lower = transposed(upper);
  CHECK(agree(product_within_extents(lower, lower), plain(lower).lazyProduct(plain(lower))));

  sum = a;
  multiply_entries(sum.values(), b.values());
  add(sum, -2, b);
  CHECK(agree(sum, plain(a).cwiseProduct(plain(b)) - 2 * plain(b)));
  CHECK(std::abs(dot(a, b) - plain(a).cwiseProduct(plain(b)).sum()) < 1e-12);

  outer_gap(a[0].first(3), b[0], sum);
  CHECK(sum[2][width - 1] == a[0][2] - b[0][width - 1]);

  sum = a;
  scale_outer(sum, 3, b.values(), square[0]);
  CHECK(sum[rows - 1][9] == a[rows - 1][9] * (3 * b.values()[rows - 1] * square[0][9]));
}

TEST_CASE("double-precision algebra matches Eigen on every instruction set") {
  testing::for_each_target([](const std::string& target) {
    for (const std::size_t rows : {1, 3, 4, 5, 33}) {
      for (const std::size_t width : {16, 48, 160}) {
        INFO(target, " ", rows, " by ", width);
        check_products(rows, width);
      }
    }
  });
}

}  // namespace
}  // namespace pairstream::simd
