#include "models/pairs/decompose.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <utility>

#include "simd/cholesky.hpp"

namespace pairstream::pairs {
namespace {

// Eigen reads these by columns, so it sees their transposes.
auto as_eigen(const Dense& a) {
  return Eigen::MatrixXd::Map(a.values().data(), a.columns(), a.rows());
}
auto as_eigen(Dense& a) { return Eigen::MatrixXd::Map(a.values().data(), a.columns(), a.rows()); }

}  // namespace

Dense inverse_root(const Dense& a, double ridge) {
  simd::Matrix narrow(a.rows(), a.rows());
  std::ranges::copy(a.values(), narrow.values().begin());
  const simd::Cholesky factor(std::move(narrow), static_cast<float>(ridge));
  Dense root(a.rows(), a.rows());
  simd::widen(factor.whiten(simd::identity(a.rows())).values(), root.values());
  return root;
}

void solve_rows(const Dense& a, double ridge, Dense& rows) {
  Eigen::MatrixXd raised = as_eigen(a);
  raised.diagonal().array() += ridge;
  Eigen::LLT<Eigen::MatrixXd>(raised).solveInPlace(as_eigen(rows));
}

Spectrum spectrum(const Dense& a) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(as_eigen(a).cast<float>());
  Spectrum result{Dense(a.rows(), a.rows()), Doubles(a.rows())};
  Dense rough(a.rows(), a.rows());
  as_eigen(rough) = solver.eigenvectors().cast<double>();
  // One Newton-Schulz step, V (3 I - V' V) / 2, squares their distance from being orthonormal.
  Dense overlaps(a.rows(), a.rows());
  simd::add_transposed_product(rough, rough, overlaps);
  simd::multiply(rough, overlaps, result.vectors);
  as_eigen(result.vectors) = 1.5 * as_eigen(rough) - 0.5 * as_eigen(result.vectors);
  Eigen::VectorXd::Map(result.values.data(), a.rows()) =
      solver.eigenvalues().cwiseMax(0).cast<double>();
  return result;
}

}  // namespace pairstream::pairs
