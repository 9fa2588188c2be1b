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
#include "graph/opening_device.h"
#include "runtime/statistics.h"

namespace shoal {
namespace {

Backend*& scoped_backend() {
  thread_local Backend* backend = nullptr;
  return backend;
}

const OpeningDevice*& opening_device() {
  thread_local const OpeningDevice* opening = nullptr;
  return opening;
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

/// The CPU's, or an element of `list_adapters`.
const DeviceInfo& find_device(std::string id) {
  for (char& letter : id) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  if (id == "cpu") return cpu::backend().info();
  if (id != "auto" && id != "gpu" && !id.starts_with("gpu:")) {
    fail("unknown device '{}': use auto, cpu, gpu or gpu:N", id);
  }

  const AtWork at_work;
  const std::vector<DeviceInfo>& gpus = gpu::list_adapters();
  if (id == "auto") return gpus.empty() || gpus[0].software ? cpu::backend().info() : gpus[0];
  if (gpus.empty()) gpu::refuse_for_lack_of_adapters();

  const auto chosen = id == "gpu" ? gpus.begin() : std::ranges::find(gpus, id, &DeviceInfo::id);
  if (chosen == gpus.end()) fail("there is no device {}: the last GPU is {}", id, gpus.back().id);
  return *chosen;
}

Backend& open_backend(std::string id) {
  const DeviceInfo& device = find_device(std::move(id));
  if (device.id == "cpu") return cpu::backend();
  if (device.software) {
    notice(fmt::format("{} is a software driver, and slower than the device cpu", device.name));
  }
  gpu::claim_drivers();
  const std::scoped_lock lock(open_gpus().mutex);
  std::map<std::string, Backend*>& open = open_gpus().by_id;
  if (const auto found = open.find(device.id); found != open.end()) return *found->second;
  const auto index = static_cast<std::size_t>(&device - gpu::list_adapters().data());
  return *open.emplace(device.id, gpu::open_adapter(index).release()).first->second;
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
  if (scoped_backend() == nullptr && opening_device() != nullptr) return opening_device()->wait();
  static std::atomic<Backend*> automatic = nullptr;
  if (scoped_backend() == nullptr && automatic == nullptr) automatic = &open_backend("auto");
  Backend& backend = scoped_backend() != nullptr ? *scoped_backend() : *automatic;
  if (!backend.is_host()) gpu::claim_drivers();
  return backend.device();
}

DeviceScope::DeviceScope(Device device)
    : outer_(std::exchange(scoped_backend(), &Backend::of(device))) {}

DeviceScope::~DeviceScope() { scoped_backend() = outer_; }

OpeningDevice::OpeningDevice(std::string id)
    : id_(std::move(id)),
      device_(
          std::async(id_ == "cpu" ? std::launch::deferred : std::launch::async, Device::open, id_)),
      outer_(std::exchange(opening_device(), this)) {}

OpeningDevice::~OpeningDevice() { opening_device() = outer_; }

Device OpeningDevice::wait() const { return device_.get(); }

std::optional<std::chrono::steady_clock::time_point> OpeningDevice::opened_at() const {
  using Clock = std::chrono::steady_clock;
  if (Backend::of(wait()).is_host()) return std::nullopt;
  const std::chrono::duration<double, std::micro> time(statistics().gpu_opened_us);
  return Clock::time_point(std::chrono::duration_cast<Clock::duration>(time));
}

const DeviceInfo& expected_device() {
  const bool is_opening = scoped_backend() == nullptr && opening_device() != nullptr;
  return is_opening ? find_device(opening_device()->id()) : current_device().info();
}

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
