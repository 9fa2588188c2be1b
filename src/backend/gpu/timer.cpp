#include "backend/gpu/timer.h"

#include <utility>

#include "runtime/statistics.h"

namespace shoal::gpu {

Timer::Row Timer::new_row(KernelTime row) {
  row.start_us = now_us();
  return {new KernelTime(std::move(row)), [](KernelTime* timed) {
            add_to_profile(std::move(*std::unique_ptr<KernelTime>(timed)));
          }};
}

void Timer::before_submission(std::vector<driver::Command>& commands) {
  if (recording_.rows.empty()) return;
  recording_.ticks = buffers_.take();
  commands.push_back({.kind = driver::Command::Kind::copy_times,
                      .target = recording_.ticks.get(),
                      .bytes = 2 * recording_.rows.size() * sizeof(std::uint64_t)});
}

void Timer::after_submission(driver::Ticket ticket) {
  if (recording_.rows.empty()) return;
  collect();
  recording_.ticket = ticket;
  running_.push_back(std::exchange(recording_, {}));
}

void Timer::collect() {
  if (running_.empty()) return;
  const double tick_us = device_.nanoseconds_per_tick() / 1000;
  for (; !running_.empty() && running_.front().ticket <= device_.finished(); running_.pop_front()) {
    Batch& batch = running_.front();
    const auto* ticks = reinterpret_cast<const std::uint64_t*>(device_.mapped(batch.ticks));
    for (const Row& row : batch.rows) {
      // The clocks are not related, so the first kernel is placed where the host recorded it.
      if (!origin_) origin_ = {ticks[0], row->start_us};
      if (row->duration_us == 0) {
        row->start_us = origin_->host_us + static_cast<double>(ticks[0] - origin_->ticks) * tick_us;
      }
      row->duration_us += static_cast<double>(ticks[1] - ticks[0]) * tick_us;
      ticks += 2;
    }
    buffers_.give_back(std::move(batch.ticks), 0);
  }
}

}  // namespace shoal::gpu
