#include "backend/gpu/adapters.h"

#include <algorithm>
#include <array>

#include "backend/gpu/backend.h"
#include "backend/gpu/driver_owner.h"
#include "base/error.h"
#include "platform/os.h"
#include "platform/shared_library.h"

namespace shoal::gpu {
namespace {

bool use_default_limits() {
  const std::string choice = environment("SHOAL_GPU_LIMITS").value_or("best");
  if (choice != "best" && choice != "default") {
    fail("SHOAL_GPU_LIMITS must be 'best' or 'default', not '{}'", choice);
  }
  return choice == "default";
}

/// Lowers what an adapter offers to what will be asked of it.
void choose_limits(driver::AdapterInfo& facts) {
  // Kernels index in 32 bits, and buffers are padded to whole blocks.
  constexpr std::uint64_t largest_array = (std::uint64_t{1} << 31U) - 256;
  driver::Limits& limits = facts.limits;
  limits.buffer_bytes = std::min(limits.buffer_bytes, largest_array) / 256 * 256;
  limits.arrays = std::min(limits.arrays, driver::most_arrays);
  if (!use_default_limits()) return;
  limits = {std::min<std::uint64_t>(limits.buffer_bytes, 128 << 20), 16384, 256, 8};
  facts.features = 0;
}

Adapter describe(std::size_t index, driver::AdapterInfo facts) {
  constexpr auto names = std::to_array<std::pair<driver::Feature, const char*>>({
      {driver::f16, "f16"},
      {driver::f64, "f64"},
      {driver::subgroups, "subgroups"},
      {driver::packed_dot, "packed-dot"},
      {driver::cooperative_matrices, "matrices"},
      {driver::timestamps, "timestamps"},
  });
  choose_limits(facts);
  Adapter adapter{index, facts, {}};
  DeviceInfo& info = adapter.info;
  info.name = facts.name;
  info.driver = facts.driver;
  info.software = facts.kind == driver::AdapterKind::software;
  for (const auto& [feature, name] : names) {
    if (adapter.has(feature)) info.features.emplace_back(name);
  }
  info.max_array_bytes = static_cast<std::int64_t>(facts.limits.buffer_bytes);
  return adapter;
}

/// A server may have a GPU's driver and no Vulkan loader, so the wheel has a spare one. wgpu asks
/// for the loader by name, and gets whichever is loaded.
void provide_vulkan_loader() {
  const auto spare = installed_file("spare/libvulkan.so.1");
  if (spare && load_library("libvulkan.so.1") == nullptr) load_library(spare->c_str());
}

struct Adapters {
  std::vector<Adapter> found;
  std::vector<DeviceInfo> infos;
  std::string why_none;

  Adapters() {
    claim_drivers();
    provide_vulkan_loader();
    for (driver::AdapterInfo facts{}; driver::shoal_driver_adapter(found.size(), &facts);) {
      found.push_back(describe(found.size(), facts));
    }
    why_none = driver::shoal_driver_message();
#ifdef SHOAL_LACKED_RUST
    notice(why_none);
#endif
    if (!found.empty()) keep_drivers_from_exiting_children();
    std::ranges::stable_sort(found, {}, [](const Adapter& adapter) { return adapter.facts.kind; });
    for (Adapter& adapter : found) {
      adapter.info.id = fmt::format("gpu:{}", infos.size());
      infos.push_back(adapter.info);
    }
  }
};

/// Never destroyed, like the devices that refer to it.
const Adapters& adapters() {
  static const auto* const instance = new Adapters;
  return *instance;
}

}  // namespace

const std::vector<DeviceInfo>& list_adapters() { return adapters().infos; }

void refuse_for_lack_of_adapters() {
  const std::string& cause = adapters().why_none;
  fail("no GPU was found: {}, or use the device cpu",
       cause.empty() ? "install its Vulkan driver" : cause);
}

std::unique_ptr<Backend> open_adapter(std::size_t index) {
  return make_backend(adapters().found.at(index));
}

}  // namespace shoal::gpu
