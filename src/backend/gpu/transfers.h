#pragma once

#include <functional>
#include <span>

#include "backend/gpu/queue.h"
#include "runtime/backend.h"

namespace shoal::gpu {

/// Copies between the host and a GPU. A large copy goes in chunks, so that the host works on one
/// while the GPU works on others. Each call has staging buffers of its own, so threads overlap too.
class Transfers {
 public:
  Transfers(LogicalDevice& device, Queue& queue) : device_(device), queue_(queue) {}

  void upload(std::span<const std::byte> host, const Memory& target,
              const std::function<void()>& after_chunk);
  /// Waits for all that was recorded before. It returns the first word of any `flag`, which then
  /// costs no wait of its own. With one, `host` must not be empty.
  std::uint32_t download(const Memory& source, std::span<std::byte> host, const Memory& flag = {});
  /// The same, but it lends each chunk to `take`.
  std::uint32_t download(const Memory& source, std::size_t whole_bytes,
                         const Backend::PieceTaker& take, const Memory& flag = {});

 private:
  static constexpr std::size_t chunk_bytes = std::size_t{8} << 20U;

  LogicalDevice& device_;
  Queue& queue_;
  StagingPool uploads_{device_, driver::BufferKind::upload, chunk_bytes};
  StagingPool readbacks_{device_, driver::BufferKind::readback, chunk_bytes};
  StagingPool small_readbacks_{device_, driver::BufferKind::readback, std::size_t{256} << 10U};
};

}  // namespace shoal::gpu
