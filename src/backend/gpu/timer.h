#pragma once

#include <shoal/profile.h>

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "backend/gpu/staging.h"

namespace shoal::gpu {

/// Times dispatches by the GPU's clock. It belongs to a queue, whose lock guards it.
class Timer {
 public:
  /// A kernel's dispatches share its row, which joins the profile when the last lets go of it.
  using Row = std::shared_ptr<KernelTime>;
  static Row new_row(KernelTime row);

  explicit Timer(LogicalDevice& device) : device_(device) {}

  /// For each timed dispatch that is recorded.
  void note(const Row& row) { recording_.rows.push_back(row); }
  /// Adds the command that brings back their times.
  void before_submission(std::vector<driver::Command>& commands);
  void after_submission(driver::Ticket ticket);
  /// Reads the times of the submissions that have finished.
  void collect();

 private:
  struct Batch {
    std::vector<Row> rows;
    LogicalDevice::Buffer ticks;
    driver::Ticket ticket = 0;
  };
  struct Moment {
    std::uint64_t ticks;
    double host_us;
  };

  LogicalDevice& device_;
  StagingPool buffers_{device_, driver::BufferKind::readback,
                       2 * driver::most_timed_dispatches * sizeof(std::uint64_t)};
  Batch recording_;
  std::deque<Batch> running_;
  std::optional<Moment> origin_;
};

}  // namespace shoal::gpu
