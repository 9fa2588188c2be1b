#pragma once

// The C interface between the GPU back end and a GPU API. wgpu/ implements it natively.
//
// A call that starts slow work gives a ticket, and only `shoal_driver_wait` waits. Any thread may
// make any call, except that one GPU takes one submission at a time. A GPU that was lost, or that
// failed, gives the same status for every later call; other GPUs go on working.

#include <cstddef>
#include <cstdint>

namespace shoal::driver {

struct Gpu;
struct Buffer;
struct Pipeline;
struct Bindings;

enum class Status : std::uint8_t {
  ok,
  /// From `shoal_driver_create_buffer`, this leaves the GPU usable.
  out_of_memory,
  lost,
  /// A refused call or a panic, which `shoal_driver_message` describes.
  failed,
};

/// Names work that was started. Those of submissions and pipelines rise, and finish in order. 0 is
/// finished.
using Ticket = std::uint64_t;

enum Feature : std::uint8_t {
  timestamps = 1,
  f64 = 2,
  f16 = 4,
  subgroups = 8,
  packed_dot = 16,
  cooperative_matrices = 32,
};

struct Limits {
  std::uint64_t buffer_bytes;
  std::uint32_t workgroup_bytes;
  std::uint32_t workgroup_threads;
  /// That one pipeline binds.
  std::uint32_t arrays;
};

inline constexpr std::uint32_t most_arrays = 10;

enum class AdapterKind : std::uint8_t { discrete, integrated, software };

/// Its strings last as long as the process.
struct AdapterInfo {
  const char* name;
  const char* driver;
  Limits limits;
  std::uint32_t least_subgroup;
  std::uint32_t greatest_subgroup;
  /// The side of the largest square matrices with f16 operands and f32 sums, or 0.
  std::uint32_t matrix_side;
  std::uint8_t features;
  AdapterKind kind;
};

/// An upload buffer is mapped from the start. It and a readback buffer are mapped again by the time
/// that a submission which copies from or to them has finished.
enum class BufferKind : std::uint8_t { array, upload, readback };

/// The most that one dispatch, and all those of a submission, may have.
inline constexpr std::size_t most_parameter_bytes = 2048;
inline constexpr std::size_t most_submitted_parameter_bytes = 64 * most_parameter_bytes;
inline constexpr std::size_t parameter_alignment = 256;
/// For each submission.
inline constexpr std::size_t most_timed_dispatches = 64;

struct Command {
  enum class Kind : std::uint8_t {
    dispatch,
    /// A dispatch between two readings of the GPU's clock.
    timed_dispatch,
    copy,
    /// Copies the readings of the submission's timed dispatches so far to `target`, as u64 ticks.
    copy_times,
  };

  Kind kind;
  std::uint32_t groups = 0;
  const Pipeline* pipeline = nullptr;
  const Bindings* bindings = nullptr;
  const Buffer* source = nullptr;
  const Buffer* target = nullptr;
  /// In bytes. For a dispatch, this is where its parameters start among the submission's.
  std::uint64_t source_offset = 0;
  std::uint64_t target_offset = 0;
  std::uint64_t bytes = 0;
};

extern "C" {

/// What went wrong in this thread's last call that failed.
const char* shoal_driver_message();

/// Fills in one adapter's facts, or returns false past the last.
bool shoal_driver_adapter(std::size_t index, AdapterInfo* info);

/// A GPU is never closed. Its pipelines are kept as long.
Status shoal_driver_open(std::size_t index, const Limits* limits, std::uint8_t features, Gpu** gpu,
                         Ticket* opened);
double shoal_driver_nanoseconds_per_tick(const Gpu* gpu);

Status shoal_driver_create_buffer(const Gpu* gpu, BufferKind kind, std::uint64_t bytes,
                                  Buffer** buffer);
/// The memory of a mapped buffer. It is valid until a command that names the buffer is submitted.
Status shoal_driver_mapped(const Gpu* gpu, const Buffer* buffer, std::byte** memory);
/// Work that was submitted, and bindings, keep the buffer's memory alive.
void shoal_driver_release_buffer(const Gpu* gpu, Buffer* buffer);

/// From WGSL whose function `main` has its parameters at binding 0, and then `arrays` storage
/// buffers. Bit `i` of `written` says whether it writes the `i`th of those. No checks of bounds are
/// added, so the shader must keep within its arrays.
///
/// With `background_threads`, it may return first, and compile on one of so many threads. Commands
/// may name the pipeline at once. If it then fails, a later call says so.
Status shoal_driver_create_pipeline(const Gpu* gpu, const char* wgsl, std::uint32_t arrays,
                                    std::uint32_t written, std::uint32_t background_threads,
                                    Pipeline** pipeline, Ticket* compiled);

/// They serve every pipeline with the same `arrays` and `written` as this one.
Status shoal_driver_create_bindings(const Gpu* gpu, const Pipeline* pipeline,
                                    const Buffer* const* arrays, Bindings** bindings);
void shoal_driver_release_bindings(const Gpu* gpu, Bindings* bindings);

/// `in_background` asks it to return before the commands are encoded. If they then fail, a later
/// call says so.
Status shoal_driver_submit(const Gpu* gpu, const Command* commands, std::size_t count,
                           const void* parameters, std::size_t parameter_bytes, bool in_background,
                           Ticket* ticket);

/// Waits for `ticket`, and then gives that of the last submission to have finished. With a ticket
/// of 0, it only looks. It may return early.
Status shoal_driver_wait(const Gpu* gpu, Ticket ticket, Ticket* finished);

}  // extern "C"

}  // namespace shoal::driver
