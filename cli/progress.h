#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include <shoal/hub.h>
#include "platform/os.h"

namespace shoal::cli {

/// A line on standard error, if that is a terminal.
class ProgressBar {
 public:
  ProgressBar() = default;
  ~ProgressBar() { erase(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  /// A `total` of 0 is unknown, and shows the label alone.
  void show(std::int64_t done, std::int64_t total, std::string_view label);
  void erase();

 private:
  bool on_terminal_ = is_terminal(stderr);
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_frame_;
};

/// "90.4 MB"
std::string format_bytes(std::int64_t bytes);

/// "1:02:03" or "2:03"
std::string format_duration(double duration);

/// Shows downloads on standard error: a bar on a terminal, else a line for each file.
hub::Progress download_progress();

}  // namespace shoal::cli
