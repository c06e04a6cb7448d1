#include <doctest/doctest.h>

#include "exact/reference.hpp"

namespace pairstream {

TEST_CASE("the fit and its influence function match the reference cases to 1e-6") {
  const std::vector<testing::ReferenceError> errors = testing::reference_errors();
  CHECK(errors.size() == 8);
  for (const auto& [name, converged, error] : errors) {
    CAPTURE(name);
    CHECK(converged);
    CHECK(error < 1e-6);
  }
}

}  // namespace pairstream
