#pragma once

#include <shoal/device.h>

#include <atomic>
#include <memory>
#include <span>

#include "backend/gpu/driver/driver.h"
#include "base/spinning_mutex.h"

namespace shoal::gpu {

struct Adapter {
  std::size_t index;
  /// With the limits and the features to ask for.
  driver::AdapterInfo facts;
  DeviceInfo info;

  [[nodiscard]] bool has(driver::Feature feature) const { return (facts.features & feature) != 0; }
};

/// An open GPU. It turns the driver's statuses into exceptions. Threads may share it.
class LogicalDevice {
 public:
  struct Release {
    const driver::Gpu* gpu;
    void operator()(driver::Buffer* buffer) const;
    void operator()(driver::Bindings* bindings) const;
  };
  using Buffer = std::unique_ptr<driver::Buffer, Release>;
  using Bindings = std::unique_ptr<driver::Bindings, Release>;

  explicit LogicalDevice(const Adapter& adapter);

  [[nodiscard]] const Adapter& adapter() const { return adapter_; }
  [[nodiscard]] double nanoseconds_per_tick() const;

  /// Throws if memory has run out, which leaves the device usable.
  Buffer create_buffer(driver::BufferKind kind, std::size_t bytes);
  std::byte* mapped(const Buffer& buffer);
  /// A pipeline that compiles `in_background` can be dispatched at once.
  const driver::Pipeline* compile(const std::string& wgsl, std::uint32_t arrays,
                                  std::uint32_t written, bool in_background);
  void wait_for_pipelines() { wait(last_pipeline_); }
  Bindings create_bindings(const driver::Pipeline* pipeline, const driver::Buffer* const* arrays);

  driver::Ticket submit(std::span<const driver::Command> commands,
                        std::span<const std::uint32_t> parameters);
  /// The last submission that is known to have finished.
  [[nodiscard]] driver::Ticket finished() const { return finished_; }
  /// The same after a look at the GPU. Throws if it was lost.
  driver::Ticket poll() { return poll_or_wait(0); }
  /// The one place that waits for the GPU.
  void wait(driver::Ticket ticket);

 private:
  driver::Ticket poll_or_wait(driver::Ticket ticket);
  void check(driver::Status status) const;

  const Adapter& adapter_;
  driver::Gpu* gpu_ = nullptr;
  std::atomic<driver::Ticket> finished_ = 0;
  std::atomic<driver::Ticket> last_pipeline_ = 0;
  /// Polls and submissions take the same locks in the driver, and would sleep on them.
  SpinningMutex turn_;
};

}  // namespace shoal::gpu
