#pragma once

#include <array>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "backend/gpu/dispatch.h"
#include "backend/gpu/pipelines.h"
#include "backend/gpu/staging.h"
#include "backend/gpu/timer.h"
#include "base/spinning_mutex.h"
#include "platform/memory.h"

namespace shoal::gpu {

inline const driver::Buffer* buffer_of(const Memory& memory) {
  return static_cast<const driver::Buffer*>(memory.get());
}

/// Records every thread's dispatches and copies in one order, and submits them in batches. That
/// order is what lets a buffer pass from one thread to another. A call waits for the GPU only if
/// uploads have run far ahead of it.
class Queue {
 public:
  static constexpr std::size_t shared_upload_bytes = std::size_t{1} << 20U;

  explicit Queue(LogicalDevice& device) : device_(device) {}

  /// With a `row`, the dispatch's time is added to it.
  void dispatch(const Dispatch& dispatch, std::span<const Memory> arrays, const Timer::Row& row);
  void copy(const driver::Command& copy);
  /// Records a copy and submits it.
  driver::Ticket copy_now(const driver::Command& copy);
  /// Records a copy of at most `shared_upload_bytes`, which costs no submission of its own.
  void write(std::span<const std::byte> host, const driver::Buffer* target);

  /// Returns the last ticket.
  driver::Ticket submit();
  /// Each submission idles a GPU for about 30 µs, so while it has work queued, more is gathered.
  void submit_unless_busy();

  /// Releases a buffer once the commands that name it have been submitted.
  void retire(LogicalDevice::Buffer buffer);

  /// Adds the rows of the timed dispatches that have finished to the profile.
  void collect_times();

 private:
  static constexpr int first_batch = 12;
  static constexpr std::size_t most_arrays = driver::most_arrays;

  struct BindingsKey {
    std::uint32_t written;
    std::array<const driver::Buffer*, most_arrays> arrays;

    bool operator==(const BindingsKey&) const = default;
  };
  struct BindingsHash {
    std::size_t operator()(const BindingsKey& key) const;
  };

  const driver::Bindings* bindings_for(const Pipeline& pipeline, std::span<const Memory> arrays);
  void forget_bindings();
  void flush();

  LogicalDevice& device_;
  SpinningMutex mutex_;
  std::vector<driver::Command> commands_;
  std::vector<std::uint32_t> parameters_;
  int dispatches_ = 0;
  /// How many make a submission. After a wait the GPU is idle, and so gets something to do soon.
  int batch_ = first_batch;
  double cost_ = 0;
  driver::Ticket submitted_ = 0;
  Timer timer_{device_};

  /// The upload buffer that this submission's small writes share.
  StagingPool small_uploads_{device_, driver::BufferKind::upload, shared_upload_bytes};
  LogicalDevice::Buffer filling_;
  std::size_t filled_ = 0;

  /// A replayed plan gets the same buffers again, and making these would be half of its cost.
  std::unordered_map<BindingsKey, LogicalDevice::Bindings, BindingsHash> bindings_;
  std::vector<LogicalDevice::Bindings> retired_bindings_;
  std::vector<LogicalDevice::Buffer> retired_buffers_;
};

}  // namespace shoal::gpu
