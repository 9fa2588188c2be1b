#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/layout.h"

namespace shoal {

class Backend;

/// Memory whose real type only its back end knows.
using Memory = std::shared_ptr<void>;

/// Host memory aligned for any vector. Large blocks return to a pool, since fresh pages cost more
/// than most kernels that fill them.
Memory allocate_pooled(std::size_t bytes);

/// The same without the pool, for what lives long or is needed once.
Memory allocate_exact(std::size_t bytes);

/// Immutable bytes on the host, on a device or on both. They are copied where they are needed and
/// the copy is kept. Use it only under the evaluation lock.
class Storage {
 public:
  using Loader = std::function<void(void*)>;

  Storage(std::size_t bytes, std::shared_ptr<const void> host);
  Storage(std::size_t bytes, Loader loader);
  Storage(std::size_t bytes, Backend& device, Memory memory);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool needs_download() const { return !host_ && !loader_; }

  const std::byte* host();
  /// Like `host`, for a pointer that must last as long as the storage.
  const std::byte* pinned_host();
  /// The copy on a GPU.
  const Memory& on(Backend& device);

  /// What `pack` made of this view for `backend`; it runs only the first time.
  const Memory& packed(const Backend& backend, const Layout& view,
                       const std::function<Memory()>& pack);

  /// A range of the host's copy as a storage of its own, which is the same one each time.
  const std::shared_ptr<Storage>& part(std::size_t first, std::size_t bytes);

  /// These f32 values rounded to f16, which is the same storage each time. It is null if that
  /// would cost more than f16's precision, because they are too large or too small.
  const std::shared_ptr<Storage>& narrowed();

 private:
  struct Packing {
    const Backend* backend;
    Layout view;
    Memory memory;
  };

  void drop_reloadable_host_copy();

  std::size_t bytes_;
  std::shared_ptr<const void> host_;
  Loader loader_;
  Backend* device_ = nullptr;
  Memory on_device_;
  std::vector<Packing> packings_;
  std::map<std::pair<std::size_t, std::size_t>, std::shared_ptr<Storage>> parts_;
  std::optional<std::shared_ptr<Storage>> narrowed_;
};

}  // namespace shoal
