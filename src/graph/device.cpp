#include <shoal/device.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "backend/cpu/backend.h"
#include "backend/webgpu/adapters.h"
#include "backend/webgpu/drivers.h"
#include "core/error.h"
#include "core/statistics.h"
#include "graph/evaluate.h"

namespace shoal {
namespace {

Backend*& scoped_backend() {
  thread_local Backend* backend = nullptr;
  return backend;
}

/// By id. They are never closed, because arrays may outlive any other object.
std::map<std::string, Backend*>& open_gpus() {
  static auto* const backends = new std::map<std::string, Backend*>;
  return *backends;
}

/// A software driver works on threads of this process, which crash if exit destroys its static
/// objects under them.
void finish_software_work() try {
  // A thread that holds the lock at exit may never run again.
  const std::unique_lock lock(evaluation_mutex(), std::try_to_lock);
  if (!lock) return;
  for (const auto& [id, backend] : open_gpus()) {
    if (backend->info().software) backend->synchronize();
  }
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): nobody is left to tell
}

/// The driver makes such objects at any time, so `atexit` could come too late. The objects of the
/// thread that loads Shoal, as a rule the main one, go before them all.
[[maybe_unused]] const bool finishes_at_exit = [] {
  struct Finisher {
    ~Finisher() { finish_software_work(); }
  };
  thread_local const Finisher finisher;
  return true;
}();

Backend& open_gpu(const std::vector<DeviceInfo>& gpus, std::size_t index) {
  webgpu::claim_drivers();
  const auto found = open_gpus().find(gpus[index].id);
  if (found != open_gpus().end()) return *found->second;
  return *open_gpus().emplace(gpus[index].id, webgpu::open_adapter(index).release()).first->second;
}

Backend& open_backend(std::string id) {
  for (char& letter : id) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  if (id == "cpu") return cpu::backend();
  if (id != "auto" && id != "gpu" && !id.starts_with("gpu:")) {
    fail("unknown device '{}': use auto, cpu, gpu or gpu:N", id);
  }

  const auto lock = evaluation_lock();
  const std::vector<DeviceInfo>& gpus = webgpu::list_adapters();
  if (id == "auto") return gpus.empty() || gpus[0].software ? cpu::backend() : open_gpu(gpus, 0);
  if (gpus.empty()) fail("no GPU was found: install its Vulkan driver, or use the device cpu");

  const auto chosen = id == "gpu" ? gpus.begin() : std::ranges::find(gpus, id, &DeviceInfo::id);
  if (chosen == gpus.end()) fail("there is no device {}: the last GPU is {}", id, gpus.back().id);
  if (chosen->software) {
    notice(fmt::format("{} is a software driver, and slower than the device cpu", chosen->name));
  }
  return open_gpu(gpus, chosen - gpus.begin());
}

}  // namespace

std::vector<DeviceInfo> list_devices() {
  const auto lock = evaluation_lock();
  std::vector<DeviceInfo> devices = webgpu::list_adapters();
  devices.insert(devices.begin(), cpu::backend().info());
  return devices;
}

Device Device::open(std::string_view id) { return open_backend(std::string(id)).device(); }

const DeviceInfo& Device::info() const { return backend_->info(); }

void Device::synchronize() const {
  const auto lock = evaluation_lock();
  backend_->synchronize();
}

Device current_device() {
  if (scoped_backend() == nullptr) return Device::open("auto");
  if (scoped_backend() != &cpu::backend()) webgpu::claim_drivers();
  return scoped_backend()->device();
}

DeviceScope::DeviceScope(Device device)
    : outer_(std::exchange(scoped_backend(), &Backend::of(device))) {}

DeviceScope::~DeviceScope() { scoped_backend() = outer_; }

void start_profile() {
  const auto lock = evaluation_lock();
  stop_profile();
  statistics().profiling = true;
  statistics().profile_start_us = now_us();
}

std::vector<KernelTime> stop_profile() {
  const auto lock = evaluation_lock();
  statistics().profiling = false;
  for (const auto& [id, backend] : open_gpus()) backend->synchronize();
  return std::exchange(statistics().profile, {});
}

}  // namespace shoal
