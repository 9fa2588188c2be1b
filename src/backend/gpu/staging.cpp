#include "backend/gpu/staging.h"

namespace shoal::gpu {

LogicalDevice::Buffer StagingPool::take() {
  constexpr std::size_t most_on_their_way = std::size_t{32} << 20U;
  std::unique_lock lock(mutex_);
  const auto is_free = [&](driver::Ticket ticket) {
    return ticket <= device_.finished() || ticket <= device_.poll();
  };
  if (idle_.empty() ||
      (idle_.size() * bytes_ < most_on_their_way && !is_free(idle_.front().ticket))) {
    return device_.create_buffer(kind_, bytes_);
  }
  Idle oldest = std::move(idle_.front());
  idle_.pop_front();
  lock.unlock();
  device_.wait(oldest.ticket);
  return std::move(oldest.buffer);
}

void StagingPool::give_back(LogicalDevice::Buffer buffer, driver::Ticket ticket) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back({std::move(buffer), ticket});
}

}  // namespace shoal::gpu
