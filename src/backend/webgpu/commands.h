#pragma once

#include <functional>
#include <list>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "backend/webgpu/dispatch.h"
#include "backend/webgpu/pipelines.h"

namespace shoal::webgpu {

/// Records dispatches and copies in order, and submits them in batches.
class Commands {
 public:
  explicit Commands(LogicalDevice& device);

  void dispatch(const Dispatch& dispatch, std::span<const WGPUBuffer> buffers);
  void upload(std::span<const std::byte> host, WGPUBuffer target);
  /// Waits for all that came before.
  void download(WGPUBuffer source, std::span<std::byte> host);
  void submit();
  /// Each submission idles a GPU for about 30 µs, so while it has work queued, more is gathered.
  void submit_unless_busy();

  /// Comes before a buffer that was bound is destroyed, since another may get its address.
  void forget_bind_groups() { bind_groups_.clear(); }

  /// For commands outside a compute pass.
  WGPUCommandEncoder encoder();

  /// While set, each new compute pass writes the timestamps that `source` gives it.
  void time_passes(std::function<WGPUPassTimestampWrites()> source);

 private:
  /// Mapped memory on the way to the GPU. Creating it is several times slower than filling it.
  struct Staging {
    BufferHandle buffer;
    bool mapped = true;
    std::size_t used = 0;
  };

  WGPUComputePassEncoder pass();
  void record(const Dispatch& dispatch, std::span<const WGPUBuffer> buffers, std::int64_t first,
              std::int64_t count);
  WGPUBindGroup bind_group(const Pipeline& pipeline, std::size_t first_word,
                           std::span<const WGPUBuffer> buffers);
  Staging& open_staging();

  LogicalDevice& device_;
  CommandEncoderHandle encoder_;
  ComputePassEncoderHandle pass_;
  std::function<WGPUPassTimestampWrites()> timestamps_;

  /// A replayed plan mostly gets the same buffers again, and making these is half of its cost.
  std::unordered_map<std::string, BindGroupHandle> bind_groups_;

  BufferHandle parameter_buffer_;
  std::vector<std::uint32_t> parameter_words_;
  int dispatches_ = 0;
  double cost_ = 0;
  int unfinished_submissions_ = 0;

  std::list<Staging> staging_;
  Staging* filling_ = nullptr;
  BufferHandle readback_;
  std::size_t readback_bytes_ = 0;
  bool readback_mapped_ = false;
};

}  // namespace shoal::webgpu
