#pragma once

#include <shoal/device.h>

#include <chrono>
#include <future>
#include <optional>
#include <string>

#include "base/export.h"

namespace shoal {

/// Opens a device on another thread, since a GPU's driver takes up to half a second to start.
/// While this object lasts, that device is its thread's current one outside any `DeviceScope`, and
/// `current_device` waits for it.
class SHOAL_PRIVATE_API OpeningDevice {
 public:
  /// As `Device::open` takes it.
  explicit OpeningDevice(std::string id);
  ~OpeningDevice();
  OpeningDevice(const OpeningDevice&) = delete;
  OpeningDevice& operator=(const OpeningDevice&) = delete;

  [[nodiscard]] const std::string& id() const { return id_; }

  /// Throws if the device cannot be opened.
  Device wait() const;  // NOLINT(modernize-use-nodiscard): some callers only want the wait
  /// When the driver had opened a GPU, before Shoal first used it. This waits too.
  [[nodiscard]] std::optional<std::chrono::steady_clock::time_point> opened_at() const;

 private:
  std::string id_;
  std::shared_future<Device> device_;
  const OpeningDevice* outer_;
};

/// The same as `current_device().info()`, except that it does not wait for an `OpeningDevice`.
const DeviceInfo& expected_device();

}  // namespace shoal
