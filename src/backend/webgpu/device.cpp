#include "backend/webgpu/device.h"

#include <array>

#include "backend/webgpu/native.h"
#include "core/error_kinds.h"
#include "core/statistics.h"

namespace shoal::webgpu {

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
  check();
  queue_.reset(wgpuDeviceGetQueue(device_.get()));
}

BufferHandle LogicalDevice::create_buffer(std::size_t bytes, WGPUBufferUsage usage, bool mapped) {
  WGPUBufferDescriptor descriptor = WGPU_BUFFER_DESCRIPTOR_INIT;
  descriptor.usage = usage;
  descriptor.size = bytes;
  descriptor.mappedAtCreation = static_cast<WGPUBool>(mapped);

  // wgpu-native reports a full device as a validation error. Callers have checked the size and the
  // usage, so nothing else can be invalid here.
  constexpr std::array filters{WGPUErrorFilter_OutOfMemory, WGPUErrorFilter_Validation};
  for (const WGPUErrorFilter filter : filters) wgpuDevicePushErrorScope(get(), filter);
  BufferHandle buffer(wgpuDeviceCreateBuffer(get(), &descriptor));
  bool exhausted = false;
  const auto on_scope = [](WGPUPopErrorScopeStatus, WGPUErrorType type, WGPUStringView, void* flag,
                           void*) { *static_cast<bool*>(flag) |= type != WGPUErrorType_NoError; };
  for (std::size_t open = filters.size(); open > 0; --open) {
    wgpuDevicePopErrorScope(
        get(), {nullptr, WGPUCallbackMode_AllowSpontaneous, on_scope, &exhausted, nullptr});
  }
  if (exhausted) {
    fail_as<OutOfMemory>("{} is out of memory for an array of {} bytes", adapter_.info.name, bytes);
  }
  check();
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

void LogicalDevice::wait(const std::function<bool()>& done) {
  // Sleeping in the driver wakes late, which matters only to short work.
  constexpr double spin_us = 5000;
  const double deadline = now_us() + (adapter_.info.software ? 0 : spin_us);
  do {
    check();
    native::poll(get(), !done || now_us() >= deadline);
  } while (done && !done());
  check();
}

void LogicalDevice::record_failure(std::string_view message) {
  const std::scoped_lock lock(mutex_);
  if (failure_.empty()) failure_ = message.empty() ? "the device was lost" : message;
}

void LogicalDevice::check() {
  const std::scoped_lock lock(mutex_);
  if (!failure_.empty()) fail("{} failed: {}", adapter_.info.name, failure_);
}

}  // namespace shoal::webgpu
