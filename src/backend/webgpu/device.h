#pragma once

#include <shoal/device.h>

#include <exception>
#include <functional>
#include <mutex>
#include <string>

#include "backend/webgpu/handles.h"

namespace shoal::webgpu {

struct Adapter {
  AdapterHandle handle;
  /// What to ask for when opening it.
  WGPULimits limits;
  bool timestamps;
  bool doubles;
  DeviceInfo info;
};

/// An open WebGPU device, and its errors.
class LogicalDevice {
 public:
  explicit LogicalDevice(const Adapter& adapter);

  [[nodiscard]] const Adapter& adapter() const { return adapter_; }
  [[nodiscard]] WGPUDevice get() const { return device_.get(); }
  [[nodiscard]] WGPUQueue queue() const { return queue_.get(); }

  /// Throws if memory has run out, which leaves the device usable.
  BufferHandle create_buffer(std::size_t bytes, WGPUBufferUsage usage, bool mapped = false);

  /// Asks for `buffer` to be mapped once the GPU is done with it, and then sets `mapped`.
  void map(WGPUBuffer buffer, WGPUMapMode mode, std::size_t bytes, bool& mapped);

  /// Part of a buffer that is mapped for writing, or for reading.
  std::byte* writable(WGPUBuffer buffer, std::size_t offset, std::size_t bytes);
  const std::byte* readable(WGPUBuffer buffer, std::size_t bytes);

  void submit(WGPUCommandBuffer commands);

  /// Runs the callbacks of finished work. With `block`, first waits for all that was submitted.
  void poll(bool block);

  /// The one place that waits for the GPU. With no `done`, it waits for all submitted work.
  void wait(const std::function<bool()>& done = nullptr);

  /// Throws if the device was lost or has refused a call. Its results cannot be trusted after that.
  void check();

 private:
  void record_failure(std::string_view message);
  void call_guarded(const std::function<void()>& call);

  const Adapter& adapter_;
  std::mutex mutex_;
  std::exception_ptr failure_;
  DeviceHandle device_;
  QueueHandle queue_;
};

}  // namespace shoal::webgpu
