#pragma once

#include <shoal/device.h>
#include <shoal/error.h>
#include <shoal/profile.h>

#include <functional>
#include <memory>
#include <span>

#include "runtime/launch.h"
#include "runtime/storage.h"

namespace shoal {

/// A launch with all its decisions made. Threads may share it.
struct Kernel {
  /// Fills the outputs' memory from the inputs, or starts to. It returns any error that a GPU has
  /// yet to find.
  using Run = std::function<SharedError(std::span<Storage* const>, std::span<const Memory>)>;

  Run run;
  /// For a GPU's result that is too large to stay there.
  bool writes_to_host = false;
};

/// What a device's kernels can take. Past these, the planner cuts the work up or composes it.
struct Capabilities {
  /// The arrays that one fused expression reads.
  int expression_inputs = 0;
  std::int64_t lstm_units = 0;
  /// Of one attention head, without and with a causal mask.
  std::int64_t attention_features = 0;
  std::int64_t causal_attention_features = 0;
  std::int64_t attention_positions = 0;
  /// A table or a matrix of weights is cut into pieces of this size.
  std::int64_t weight_bytes = 0;
  /// Whether a product can have two 8-bit operands, and a max pool take u8.
  bool byte_kernels = false;
  /// Whether results may be stored as f16 between kernels.
  bool half_activations = false;
  /// Of one attention head on matrix units; 0 if there are none.
  std::int64_t matrix_attention_features = 0;
  /// The most rows of a matmul with a norm. Its weights must be constant, with over four columns
  /// and a depth that is a multiple of 32.
  std::int64_t normed_rows = 0;

  [[nodiscard]] bool has_matrix_units() const { return matrix_attention_features > 0; }
};

/// An activation was too large for f16. Whoever asked for f16 computes again.
class Overflow : public Error {
 public:
  Overflow() : Error("an activation overflowed f16") {}
};

/// Every back end has at least these, which follow from WebGPU's default limits.
inline constexpr Capabilities portable_capabilities{
    // Of 8 storage bindings, a product takes two and the output one.
    .expression_inputs = 5,
    // A step's gates and state fit in workgroup memory.
    .lstm_units = 768,
    // A thread holds a query and its sums in registers. Past 96 they spill, which is worth it only
    // where sequences are long.
    .attention_features = 96,
    .causal_attention_features = 256,
    .attention_positions = 1 << 17,
    // Short of 128 MiB, to leave room for padding.
    .weight_bytes = 120 << 20,
};

/// A device. Only `prepare` needs the planning lock; any thread may make the other calls.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  static Backend& of(Device device) { return *device.backend_; }
  Device device() { return Device(this); }

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  [[nodiscard]] virtual const Capabilities& capabilities() const = 0;
  /// Whether its memory is the host's.
  [[nodiscard]] virtual bool is_host() const = 0;

  /// Refuses, by name, an array past the device's limit.
  virtual void check_fits(const Layout& /*layout*/) const {}

  /// The kernel is empty for work that this device leaves to the CPU, having given a notice.
  virtual Kernel prepare(const Launch& launch) = 0;
  /// Compiles what `prepare` found missing, on all cores.
  virtual void compile() {}
  /// Starts the kernels that were run so far, or leaves them for the next wait if it is busy.
  virtual void submit() {}
  /// The same even if the device is busy, for a caller that will not be back soon.
  virtual void submit_now() {}
  virtual void synchronize() {}
  /// Waits for this thread's kernels that stored activations as f16, and throws `Overflow` if one
  /// did not fit. A download does the same.
  virtual void check_overflow() {}

  /// From a pool. Work that was started earlier may still be using it, and comes first.
  virtual Memory allocate(std::size_t bytes) = 0;
  virtual Memory upload(std::span<const std::byte> host) = 0;
  /// The same, with a call after each few megabytes, so that a mapped file can give its pages back.
  virtual Memory upload_in_pieces(std::span<const std::byte> host,
                                  const std::function<void()>& /*after_piece*/) {
    return upload(host);
  }
  virtual void download(const Memory& memory, std::span<std::byte> host) = 0;
  using PieceTaker = std::function<void(std::size_t offset, std::span<const std::byte> piece)>;
  /// Lends the first `bytes` a few megabytes at a time, to a caller that has more to do than copy
  /// them. It does not check for overflow.
  virtual void download_in_pieces(const Memory& memory, std::size_t bytes, const PieceTaker& take) {
    take(0, {static_cast<const std::byte*>(memory.get()), bytes});
  }

  /// Calls `run`, and adds `row` to the profile with the time of the kernels that it ran. The row
  /// is there after the next `synchronize`.
  virtual void run_timed(KernelTime row, const std::function<void()>& run);
};

}  // namespace shoal
