#include "backend/webgpu/device.h"

#include <array>

#include "backend/webgpu/native.h"
#include "core/aborts.h"
#include "core/error_kinds.h"
#include "core/statistics.h"

namespace shoal::webgpu {
namespace {

// wgpu-native reports both of these as validation errors, so only its words tell them apart.
bool tells_of_loss(std::string_view message) {
  return message.empty() || message.find("device is lost") != message.npos ||
         message.find("Device lost") != message.npos;
}

bool tells_of_exhaustion(std::string_view message) {
  return message.find("Not enough memory") != message.npos ||
         message.find("Out of Memory") != message.npos;
}

constexpr std::string_view memory_remedy = "close other programs that use it, or use the CPU";

}  // namespace

LogicalDevice::LogicalDevice(const Adapter& adapter) : adapter_(adapter) {
  std::vector<WGPUFeatureName> features;
  if (adapter.timestamps) features.push_back(WGPUFeatureName_TimestampQuery);
  if (adapter.doubles) features.push_back(native::f64_feature());
  WGPUDeviceDescriptor descriptor = WGPU_DEVICE_DESCRIPTOR_INIT;
  descriptor.requiredFeatureCount = features.size();
  descriptor.requiredFeatures = features.data();
  descriptor.requiredLimits = &adapter.limits;

  const auto on_failure = [](const WGPUDevice*, auto, WGPUStringView message, void* self, void*) {
    static_cast<LogicalDevice*>(self)->record_failure(from_wgpu(message));
  };
  descriptor.uncapturedErrorCallbackInfo = {nullptr, on_failure, this, nullptr};
  descriptor.deviceLostCallbackInfo = {nullptr, WGPUCallbackMode_AllowSpontaneous, on_failure, this,
                                       nullptr};

  // wgpu-native answers before it returns.
  const auto on_device = [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView message,
                            void* self, void*) {
    static_cast<LogicalDevice*>(self)->device_.reset(device);
    if (device == nullptr) static_cast<LogicalDevice*>(self)->record_failure(from_wgpu(message));
  };
  wgpuAdapterRequestDevice(adapter.handle.get(), &descriptor,
                           {nullptr, WGPUCallbackMode_AllowSpontaneous, on_device, this, nullptr});
  keep_drivers_from_exiting_children();
  check();
  queue_.reset(wgpuDeviceGetQueue(device_.get()));
}

BufferHandle LogicalDevice::create_buffer(std::size_t bytes, WGPUBufferUsage usage, bool mapped) {
  WGPUBufferDescriptor descriptor = WGPU_BUFFER_DESCRIPTOR_INIT;
  descriptor.usage = usage;
  descriptor.size = bytes;
  descriptor.mappedAtCreation = static_cast<WGPUBool>(mapped);

  // Callers have checked the size and the usage, so the device is either full or lost.
  constexpr std::array filters{WGPUErrorFilter_OutOfMemory, WGPUErrorFilter_Validation};
  for (const WGPUErrorFilter filter : filters) wgpuDevicePushErrorScope(get(), filter);
  BufferHandle buffer(wgpuDeviceCreateBuffer(get(), &descriptor));
  bool exhausted = false;
  const auto on_scope = [](WGPUPopErrorScopeStatus, WGPUErrorType type, WGPUStringView message,
                           void* flag, void* self) {
    if (type == WGPUErrorType_NoError) return;
    *static_cast<bool*>(flag) = true;
    if (tells_of_loss(from_wgpu(message))) static_cast<LogicalDevice*>(self)->record_failure({});
  };
  for (std::size_t open = filters.size(); open > 0; --open) {
    wgpuDevicePopErrorScope(
        get(), {nullptr, WGPUCallbackMode_AllowSpontaneous, on_scope, &exhausted, this});
  }
  check();
  if (exhausted) {
    fail_as<OutOfMemory>("{} is out of memory for an array of {} bytes: {}", adapter_.info.name,
                         bytes, memory_remedy);
  }
  return buffer;
}

void LogicalDevice::map(WGPUBuffer buffer, WGPUMapMode mode, std::size_t bytes, bool& mapped) {
  mapped = false;
  const auto on_map = [](WGPUMapAsyncStatus status, WGPUStringView message, void* self,
                         void* flag) {
    *static_cast<bool*>(flag) = status == WGPUMapAsyncStatus_Success;
    if (status != WGPUMapAsyncStatus_Success) {
      static_cast<LogicalDevice*>(self)->record_failure(from_wgpu(message));
    }
  };
  wgpuBufferMapAsync(buffer, mode, 0, bytes,
                     {nullptr, WGPUCallbackMode_AllowSpontaneous, on_map, this, &mapped});
}

/// wgpu-native aborts the program if it submits, polls or gives out mapped memory on a lost device,
/// or is given commands that it has refused. A failure that is already known is thrown first.
void LogicalDevice::call_guarded(const std::function<void()>& call) {
  check();
  if (runs_without_abort(call)) return;
  abandon_drivers(adapter_.info.name);
  check();
}

std::byte* LogicalDevice::writable(WGPUBuffer buffer, std::size_t offset, std::size_t bytes) {
  void* range = nullptr;
  call_guarded([&] { range = wgpuBufferGetMappedRange(buffer, offset, bytes); });
  return static_cast<std::byte*>(range);
}

const std::byte* LogicalDevice::readable(WGPUBuffer buffer, std::size_t bytes) {
  const void* range = nullptr;
  call_guarded([&] { range = wgpuBufferGetConstMappedRange(buffer, 0, bytes); });
  return static_cast<const std::byte*>(range);
}

void LogicalDevice::submit(WGPUCommandBuffer commands) {
  call_guarded([&] { wgpuQueueSubmit(queue(), 1, &commands); });
}

void LogicalDevice::poll(bool block) {
  call_guarded([&] { native::poll(get(), block); });
}

void LogicalDevice::wait(const std::function<bool()>& done) {
  // Sleeping in the driver wakes late, which matters only to short work.
  constexpr double spin_us = 5000;
  const double deadline = now_us() + (adapter_.info.software ? 0 : spin_us);
  do {
    poll(!done || now_us() >= deadline);
  } while (done && !done());
  check();
}

void LogicalDevice::record_failure(std::string_view message) {
  const std::scoped_lock lock(mutex_);
  if (failure_) return;
  if (tells_of_loss(message)) {
    abandon_drivers(adapter_.info.name);
  } else if (tells_of_exhaustion(message)) {
    failure_ = std::make_exception_ptr(
        OutOfMemory(fmt::format("{} is out of memory: {}", adapter_.info.name, memory_remedy)));
  } else {
    failure_ = std::make_exception_ptr(
        MachineError(fmt::format("{} failed: {}", adapter_.info.name, message)));
  }
}

void LogicalDevice::check() {
  claim_drivers();
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace shoal::webgpu
