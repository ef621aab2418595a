#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <sstream>
#include <string>
#include <vector>

#include "torchlet.h"

namespace torchlet {

/// Compares row-major elements, to the project's tolerance.
inline void expect_close(const Tensor& actual, const std::vector<float>& expected) {
  const std::vector<float> values = to_vector<float>(actual);
  ASSERT_EQ(values.size(), expected.size());
  for (size_t at = 0; at < values.size(); ++at) {
    EXPECT_NEAR(values[at], expected[at], 2e-5 + (1e-4 * std::abs(expected[at]))) << "element " << at;
  }
}

/// The message of the `Error` that `body` throws, or nothing.
template <class Body>
std::string error_of(Body body) {
  try {
    body();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

template <class Printed>
std::string printed(const Printed& value) {
  std::ostringstream stream;
  stream << value;
  return stream.str();
}

}  // namespace torchlet
