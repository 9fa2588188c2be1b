#pragma once

#include <shoal/device.h>
#include <shoal/profile.h>

#include <functional>
#include <memory>
#include <span>

#include "core/launch.h"
#include "core/storage.h"

namespace shoal {

/// A launch with all its decisions made. It takes a storage for each input, and returns the output,
/// which a GPU may still be writing.
using Kernel = std::function<std::shared_ptr<Storage>(std::span<Storage* const>)>;

/// A device. Every call is made under the evaluation lock.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  static Backend& of(Device device) { return *device.backend_; }
  Device device() { return Device(this); }

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;

  /// Returns no kernel for work that this device leaves to the CPU, having given a notice.
  virtual Kernel prepare(const Launch& launch) = 0;
  /// Compiles what `prepare` found missing. It comes before any of those kernels run.
  virtual void compile() {}
  /// Starts the kernels that were run so far, or leaves them for the next wait if it is busy.
  virtual void submit() {}
  virtual void synchronize() {}

  virtual Memory upload(std::span<const std::byte> host) = 0;
  virtual void download(const Memory& memory, std::span<std::byte> host) = 0;

  /// Calls `run`, and adds `row` to the profile with the time of the kernels that it ran. The row
  /// is there after the next `synchronize`.
  virtual void run_timed(KernelTime row, const std::function<void()>& run);
};

}  // namespace shoal
