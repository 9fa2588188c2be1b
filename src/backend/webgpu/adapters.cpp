#include "backend/webgpu/adapters.h"

#include <algorithm>

#include "backend/webgpu/backend.h"
#include "backend/webgpu/native.h"
#include "core/error.h"
#include "core/os.h"

namespace shoal::webgpu {
namespace {

/// Kernels index in 32 bits, and buffers are padded to whole blocks.
constexpr std::uint64_t largest_array = (std::uint64_t{1} << 31U) - 256;

bool use_default_limits() {
  const std::string choice = environment("SHOAL_GPU_LIMITS").value_or("best");
  if (choice != "best" && choice != "default") {
    fail("SHOAL_GPU_LIMITS must be 'best' or 'default', not '{}'", choice);
  }
  return choice == "default";
}

/// WebGPU's defaults, raised where the kernels gain from more.
WGPULimits choose_limits(WGPUAdapter adapter) {
  WGPULimits best = WGPU_LIMITS_INIT;
  wgpuAdapterGetLimits(adapter, &best);
  WGPULimits limits = WGPU_LIMITS_INIT;
  const bool defaults = use_default_limits();
  const std::uint64_t array = std::min({defaults ? std::uint64_t{128} << 20U : largest_array,
                                        best.maxStorageBufferBindingSize, best.maxBufferSize});
  limits.maxStorageBufferBindingSize = limits.maxBufferSize = array / 256 * 256;
  limits.maxComputeWorkgroupStorageSize = defaults ? 16384 : best.maxComputeWorkgroupStorageSize;
  limits.maxComputeInvocationsPerWorkgroup = limits.maxComputeWorkgroupSizeX =
      defaults ? 256
               : std::min(best.maxComputeInvocationsPerWorkgroup, best.maxComputeWorkgroupSizeX);
  return limits;
}

std::string_view api_name(WGPUBackendType type) {
  switch (type) {
    case WGPUBackendType_Vulkan:
      return "Vulkan";
    case WGPUBackendType_Metal:
      return "Metal";
    case WGPUBackendType_D3D12:
      return "Direct3D 12";
    default:
      return "WebGPU";
  }
}

struct Found {
  Adapter adapter;
  int rank;
};

Found describe(AdapterHandle handle) {
  WGPUAdapterInfo facts = WGPU_ADAPTER_INFO_INIT;
  wgpuAdapterGetInfo(handle.get(), &facts);
  const auto offers = [&](WGPUFeatureName feature) {
    return !use_default_limits() && wgpuAdapterHasFeature(handle.get(), feature) != 0;
  };
  Adapter adapter{nullptr,
                  choose_limits(handle.get()),
                  offers(WGPUFeatureName_TimestampQuery),
                  offers(native::f64_feature()),
                  {}};
  adapter.handle = std::move(handle);

  DeviceInfo& info = adapter.info;
  info.name = from_wgpu(facts.device);
  info.driver = fmt::format("{}, {} {}", api_name(facts.backendType), from_wgpu(facts.vendor),
                            from_wgpu(facts.description));
  info.software = facts.adapterType == WGPUAdapterType_CPU;
  if (adapter.doubles) info.features.emplace_back("f64");
  if (adapter.timestamps) info.features.emplace_back("timestamps");
  info.max_array_bytes = static_cast<std::int64_t>(adapter.limits.maxStorageBufferBindingSize);
  const int rank = facts.adapterType == WGPUAdapterType_DiscreteGPU ? 0 : info.software ? 2 : 1;
  wgpuAdapterInfoFreeMembers(facts);
  return {std::move(adapter), rank};
}

struct Adapters {
  InstanceHandle instance = native::create_instance();
  std::vector<Found> found;
  std::vector<DeviceInfo> infos;

  Adapters() {
    claim_drivers();
    if (!instance) return;
    for (AdapterHandle& handle : native::enumerate_adapters(instance.get())) {
      found.push_back(describe(std::move(handle)));
    }
    if (!found.empty()) keep_drivers_from_exiting_children();
    std::ranges::stable_sort(found, {}, &Found::rank);
    for (Found& entry : found) {
      entry.adapter.info.id = fmt::format("gpu:{}", infos.size());
      infos.push_back(entry.adapter.info);
    }
  }
};

/// Never destroyed: drivers unload themselves at exit in an order of their own.
const Adapters& adapters() {
  static const auto* const instance = new Adapters;
  return *instance;
}

}  // namespace

const std::vector<DeviceInfo>& list_adapters() { return adapters().infos; }

std::unique_ptr<Backend> open_adapter(std::size_t index) {
  return make_backend(adapters().found.at(index).adapter);
}

}  // namespace shoal::webgpu
