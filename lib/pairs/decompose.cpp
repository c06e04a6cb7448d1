#include "pairs/decompose.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace pairstream::pairs {
namespace {

/// The share of the trace by which rounding may have made a matrix indefinite.
constexpr double rounding_share = 1e-12;

// Eigen reads these by columns, so it sees their transposes.
auto as_eigen(const Dense& a) {
  return Eigen::MatrixXd::Map(a.values().data(), a.rows(), a.rows());
}
auto as_eigen(Dense& a) { return Eigen::MatrixXd::Map(a.values().data(), a.rows(), a.rows()); }

}  // namespace

Dense inverse_root(const Dense& a, double ridge) {
  Eigen::MatrixXd raised = as_eigen(a);
  raised.diagonal().array() += ridge + rounding_share * raised.trace();
  const Eigen::LLT<Eigen::MatrixXd> cholesky(raised);
  Dense root(a.rows(), a.rows());
  as_eigen(root).setIdentity();
  cholesky.matrixU().solveInPlace(as_eigen(root));
  return root;
}

Spectrum spectrum(const Dense& a) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(as_eigen(a));
  Spectrum result{Dense(a.rows(), a.rows()), Doubles(a.rows())};
  as_eigen(result.vectors) = solver.eigenvectors();
  Eigen::VectorXd::Map(result.values.data(), a.rows()) = solver.eigenvalues().cwiseMax(0);
  return result;
}

}  // namespace pairstream::pairs
