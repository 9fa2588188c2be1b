#pragma once

#include <deque>
#include <mutex>

#include "backend/gpu/device.h"

namespace shoal::gpu {

/// Copies move whole words.
constexpr std::size_t whole_words(std::size_t bytes) { return (bytes + 3) / 4 * 4; }

/// Reuses upload or readback buffers of one size, since making one is several times slower than
/// filling it. Threads may share it.
class StagingPool {
 public:
  StagingPool(LogicalDevice& device, driver::BufferKind kind, std::size_t bytes)
      : device_(device), kind_(kind), bytes_(bytes) {}

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// One that the GPU has finished with. It waits for that if many are on their way.
  LogicalDevice::Buffer take();
  /// It is free again when `ticket` has finished.
  void give_back(LogicalDevice::Buffer buffer, driver::Ticket ticket);

 private:
  struct Idle {
    LogicalDevice::Buffer buffer;
    driver::Ticket ticket;
  };

  LogicalDevice& device_;
  driver::BufferKind kind_;
  std::size_t bytes_;
  std::mutex mutex_;
  std::deque<Idle> idle_;
};

}  // namespace shoal::gpu
