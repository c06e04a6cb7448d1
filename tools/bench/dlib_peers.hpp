#pragma once

#include <dlib/svm/krls.h>
#include <dlib/svm/pegasos.h>

#include <vector>

#include "pairstream/rows.hpp"

// dlib's online kernel learners, set up as a careful user would: standardised input, a Gaussian
// kernel with gamma = 0.5 / d, and the same budget.
namespace pairstream::bench {

using DlibRow = dlib::matrix<double, 0, 1>;
using DlibKernel = dlib::radial_basis_kernel<DlibRow>;

inline std::vector<DlibRow> dlib_rows(Rows rows) {
  std::vector<DlibRow> all;
  all.reserve(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    all.emplace_back(dlib::mat(rows[i].data(), static_cast<long>(rows.width())));
  }
  return all;
}

inline DlibKernel dlib_kernel(std::size_t dimension) {
  return {0.5 / static_cast<double>(dimension)};
}

/// The tolerance sets its speed. This is about the largest, so the quickest, at which it still
/// fills a budget of 128 at d = 8; its default of 0.01 is over five times slower.
inline dlib::svm_pegasos<DlibKernel> pegasos(std::size_t dimension, std::size_t budget) {
  return {dlib_kernel(dimension), /*lambda_=*/1e-4, /*tolerance_=*/0.3, budget};
}

inline dlib::krls<DlibKernel> krls(std::size_t dimension, std::size_t budget, double tolerance) {
  return dlib::krls<DlibKernel>(dlib_kernel(dimension), tolerance, budget);
}

}  // namespace pairstream::bench
