#pragma once

// Errors that a language binding or the server tells apart.

#include <string>

#include "base/error.h"

namespace shoal {

class SHOAL_PRIVATE_API BadIndex : public Error {
 public:
  using Error::Error;
};

class SHOAL_PRIVATE_API BadAxis : public Error {
 public:
  using Error::Error;
};

/// The same input could succeed at another time, or on another machine.
class SHOAL_PRIVATE_API MachineError : public Error {
 public:
  using Error::Error;
};

class SHOAL_PRIVATE_API OutOfMemory : public MachineError {
 public:
  using MachineError::MachineError;
};

/// That GPU cannot be used again in this process.
class SHOAL_PRIVATE_API GpuLost : public MachineError {
 public:
  using MachineError::MachineError;
};

/// The operating system refused a file or a program.
class SHOAL_PRIVATE_API SystemError : public MachineError {
 public:
  SystemError(int number, const std::string& message) : MachineError(message), number_(number) {}

  /// A value of `errno`.
  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// `fail`, with an error of the given kind.
template <class Kind, class... Args>
[[noreturn]] void fail_as(fmt::format_string<Args...> format, Args&&... args) {
  throw Kind(fmt::format(format, std::forward<Args>(args)...));
}

/// Throws "cannot ACTION NAME: " and the system's words for the `errno` value `number`.
[[noreturn]] SHOAL_PRIVATE_API void cannot(std::string_view action, std::string_view name,
                                           int number);

}  // namespace shoal
