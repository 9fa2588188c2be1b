#pragma once

#include <stdexcept>

#pragma GCC visibility push(default)
namespace shoal {

/// Bad input, or a failure. The message names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Valid input that Shoal, or the chosen device, cannot handle.
class Unsupported : public Error {
 public:
  using Error::Error;
};

}  // namespace shoal
#pragma GCC visibility pop
