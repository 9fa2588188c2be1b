#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "platform/memory.h"
#include "runtime/weight_cache.h"

namespace shoal {

class Backend;

/// An error that a GPU may yet find, such as an index out of range. It follows the results that
/// depend on it, so that it reaches only those who read them.
class DeferredError {
 public:
  virtual ~DeferredError() = default;
  /// Waits for the GPU, and throws if the error happened.
  virtual void raise() const = 0;
  /// Whether it is known not to have happened, or else `other` would raise it too.
  [[nodiscard]] virtual bool is_covered_by(const DeferredError* other) const = 0;
};
using SharedError = std::shared_ptr<const DeferredError>;

/// One error that stands for both. If none can, it raises one of them now.
SharedError either(SharedError a, const SharedError& b);

/// Immutable bytes on the host, on a device or on both. They are copied where they are needed and
/// the copy is kept. Threads may share it: two may make the same copy, and none waits for another.
class Storage {
 public:
  using Loader = std::function<void(void*)>;

  Storage(std::size_t bytes, std::shared_ptr<const void> host);
  Storage(std::size_t bytes, Loader loader);
  /// For memory that `device` allocated.
  Storage(std::size_t bytes, Backend& device, Memory memory, SharedError error = nullptr);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool is_on_host() const { return host_data_ != nullptr; }
  [[nodiscard]] bool needs_download() const { return !is_on_host() && !loader_; }
  [[nodiscard]] const SharedError& deferred_error() const { return error_; }

  /// It lasts as long as the storage.
  const std::byte* host();
  /// The copy on a GPU. What was loaded only for that is not kept on the host.
  Memory on(Backend& device);
  /// Runs the loader now, into `room`. While the result is held, the bytes need not be
  /// loaded again, here or by a later alias.
  Memory read_ahead(Memory room);

  /// The same bytes, in a storage whose copies are not kept here.
  [[nodiscard]] std::shared_ptr<Storage> alias() const;
  WeightCache& weight_cache() { return weight_cache_; }

  /// Gives up the memory to be overwritten, if `device` allocated it and nothing else shares it.
  /// Only the storage's last owner may ask, and must not use it afterwards.
  Memory donate(const Backend& device);

 private:
  [[nodiscard]] Memory load() const;

  std::size_t bytes_;
  Loader loader_;
  SharedError error_;
  std::atomic<const std::byte*> host_data_ = nullptr;
  WeightCache weight_cache_;

  mutable std::mutex mutex_;
  std::shared_ptr<const void> host_;
  std::weak_ptr<void> read_ahead_;
  Backend* device_ = nullptr;
  Memory on_device_;
};

}  // namespace shoal
