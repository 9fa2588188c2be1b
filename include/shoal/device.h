#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace shoal {

class Backend;

struct DeviceInfo {
  std::string id;                     ///< "cpu" or "gpu:N", as `Device::open` takes it
  std::string name;                   ///< the adapter's name, or the CPU's instruction set
  std::string driver;                 ///< the graphics API and driver; empty for the CPU
  bool software = false;              ///< a GPU driver that runs on the CPU
  std::vector<std::string> features;  ///< optional features in use, such as "f64"
  std::int64_t max_array_bytes = 0;
};

/// The CPU, then every GPU, best first.
std::vector<DeviceInfo> list_devices();

/// A handle to a place where work runs. An opened device stays open until the program ends.
class Device {
 public:
  /// "auto" is the best hardware GPU, else the CPU. "gpu" is the best GPU, and accepts a software
  /// driver with a notice. "cpu" and "gpu:N" name one device.
  static Device open(std::string_view id);

  [[nodiscard]] const DeviceInfo& info() const;

  /// Waits for the work that was started on this device.
  void synchronize() const;

 private:
  friend class Backend;
  explicit Device(Backend* backend) : backend_(backend) {}
  Backend* backend_;
};

/// Where this thread's work runs: its innermost `DeviceScope`, else "auto".
Device current_device();

class DeviceScope {
 public:
  explicit DeviceScope(Device device);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  Backend* outer_;
};

/// How many threads the CPU uses; by default, every core that the process may run on.
void set_thread_count(int count);
int thread_count();

}  // namespace shoal
#pragma GCC visibility pop
