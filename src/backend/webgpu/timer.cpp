#include "backend/webgpu/timer.h"

#include <algorithm>

#include "backend/webgpu/native.h"
#include "core/statistics.h"

namespace shoal::webgpu {
namespace {

constexpr std::uint32_t capacity = 4096;

}  // namespace

void Timer::run(KernelTime row, const std::function<void()>& kernel) {
  if (!queries_) {
    const WGPUQuerySetDescriptor descriptor{nullptr, {}, WGPUQueryType_Timestamp, capacity};
    ticks_ = device_.create_buffer(capacity * sizeof(std::uint64_t),
                                   WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
    queries_.reset(wgpuDeviceCreateQuerySet(device_.get(), &descriptor));
  }
  if (used_ > capacity / 2) collect();

  row.start_us = now_us() - statistics().profile_start_us;
  const std::uint32_t first = used_;
  commands_.time_passes([this] {
    used_ = std::min(used_ + 2, capacity);
    return WGPUPassTimestampWrites{nullptr, queries_.get(), used_ - 2, used_ - 1};
  });
  const std::unique_ptr<Commands, void (*)(Commands*)> stop(
      &commands_, [](Commands* commands) { commands->time_passes(nullptr); });
  kernel();
  timed_.push_back({std::move(row), first, used_});
}

void Timer::collect() {
  if (timed_.empty()) return;
  std::vector<std::uint64_t> ticks(used_);
  wgpuCommandEncoderResolveQuerySet(commands_.encoder(), queries_.get(), 0, used_, ticks_.get(), 0);
  commands_.download(ticks_.get(), std::as_writable_bytes(std::span(ticks)));

  const double tick_us = native::nanoseconds_per_tick(device_.queue()) / 1000;
  const auto between = [&](std::uint32_t from, std::uint32_t to) {
    return static_cast<double>(ticks[to] - ticks[from]) * tick_us;
  };
  // The clocks are not related, so the first kernel is placed where the host recorded it.
  const double origin_us = timed_.front().row.start_us;
  for (Timed& timed : timed_) {
    timed.row.start_us = origin_us + between(timed_.front().first_query, timed.first_query);
    for (std::uint32_t query = timed.first_query; query < timed.end_query; query += 2) {
      timed.row.duration_us += between(query, query + 1);
    }
    statistics().profile.push_back(std::move(timed.row));
  }
  timed_.clear();
  used_ = 0;
}

}  // namespace shoal::webgpu
