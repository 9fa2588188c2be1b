#include <shoal/device.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <mutex>
#include <utility>

#include "backend/cpu/backend.h"
#include "backend/gpu/adapters.h"
#include "backend/gpu/driver_owner.h"
#include "base/error.h"
#include "base/fork.h"
#include "runtime/statistics.h"

namespace shoal {
namespace {

Backend*& scoped_backend() {
  thread_local Backend* backend = nullptr;
  return backend;
}

/// By id. They are never closed, because arrays may outlive any other object.
struct OpenGpus {
  ForkAware<std::mutex> mutex;
  std::map<std::string, Backend*> by_id;
};

OpenGpus& open_gpus() {
  static auto* const open = new OpenGpus;
  return *open;
}

std::map<std::string, Backend*> gpus_in_use() {
  const std::scoped_lock lock(open_gpus().mutex);
  return open_gpus().by_id;
}

/// Work is submitted, and by a software driver also done, on other threads of this process. They
/// crash if exit destroys a driver's static objects under them.
void finish_gpu_work() try {
  for (const auto& [id, backend] : gpus_in_use()) backend->synchronize();
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): nobody is left to tell
}

/// The driver makes such objects at any time, so `atexit` could come too late. The objects of the
/// thread that loads Shoal, as a rule the main one, go before them all.
[[maybe_unused]] const bool finishes_at_exit = [] {
  struct Finisher {
    ~Finisher() { finish_gpu_work(); }
  };
  thread_local const Finisher finisher;
  return true;
}();

Backend& open_gpu(const std::vector<DeviceInfo>& gpus, std::size_t index) {
  gpu::claim_drivers();
  const std::scoped_lock lock(open_gpus().mutex);
  std::map<std::string, Backend*>& open = open_gpus().by_id;
  if (const auto found = open.find(gpus[index].id); found != open.end()) return *found->second;
  return *open.emplace(gpus[index].id, gpu::open_adapter(index).release()).first->second;
}

Backend& open_backend(std::string id) {
  for (char& letter : id) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  if (id == "cpu") return cpu::backend();
  if (id != "auto" && id != "gpu" && !id.starts_with("gpu:")) {
    fail("unknown device '{}': use auto, cpu, gpu or gpu:N", id);
  }

  const AtWork at_work;
  const std::vector<DeviceInfo>& gpus = gpu::list_adapters();
  if (id == "auto") return gpus.empty() || gpus[0].software ? cpu::backend() : open_gpu(gpus, 0);
  if (gpus.empty()) gpu::refuse_for_lack_of_adapters();

  const auto chosen = id == "gpu" ? gpus.begin() : std::ranges::find(gpus, id, &DeviceInfo::id);
  if (chosen == gpus.end()) fail("there is no device {}: the last GPU is {}", id, gpus.back().id);
  if (chosen->software) {
    notice(fmt::format("{} is a software driver, and slower than the device cpu", chosen->name));
  }
  return open_gpu(gpus, chosen - gpus.begin());
}

}  // namespace

std::vector<DeviceInfo> list_devices() {
  const AtWork at_work;
  std::vector<DeviceInfo> devices = gpu::list_adapters();
  devices.insert(devices.begin(), cpu::backend().info());
  return devices;
}

Device Device::open(std::string_view id) { return open_backend(std::string(id)).device(); }

const DeviceInfo& Device::info() const { return backend_->info(); }

void Device::synchronize() const { backend_->synchronize(); }

Device current_device() {
  static std::atomic<Backend*> automatic = nullptr;
  if (scoped_backend() == nullptr && automatic == nullptr) automatic = &open_backend("auto");
  Backend& backend = scoped_backend() != nullptr ? *scoped_backend() : *automatic;
  if (!backend.is_host()) gpu::claim_drivers();
  return backend.device();
}

DeviceScope::DeviceScope(Device device)
    : outer_(std::exchange(scoped_backend(), &Backend::of(device))) {}

DeviceScope::~DeviceScope() { scoped_backend() = outer_; }

void start_profile() {
  stop_profile();
  statistics().profiling = true;
}

std::vector<KernelTime> stop_profile() {
  statistics().profiling = false;
  for (const auto& [id, backend] : gpus_in_use()) backend->synchronize();
  return take_profile();
}

}  // namespace shoal
