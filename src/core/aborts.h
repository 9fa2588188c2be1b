#pragma once

#include <string>

namespace shoal {

/// For calls into a library that aborts where it should report. While this lives, an abort on this
/// thread deletes unfinished files, prints `message` and exits with status 1, if the program called
/// `handle_interrupts`.
class ExplainedAbort {
 public:
  explicit ExplainedAbort(const std::string& message);
  ~ExplainedAbort();
  ExplainedAbort(const ExplainedAbort&) = delete;
  ExplainedAbort& operator=(const ExplainedAbort&) = delete;

 private:
  const std::string* outer_;
};

}  // namespace shoal
