#pragma once

// A transform short enough for one workgroup: its stages, and their WGSL.

#include <optional>
#include <string>
#include <vector>

#include "backend/gpu/fft/radices.h"
#include "backend/gpu/gpu.h"

namespace shoal::gpu {

/// What a workgroup's transforms are part of.
struct GroupRequest {
  std::int64_t length = 1;
  bool is_double = false;
  /// Whether neighbouring transforms, rather than neighbouring elements, are neighbours in memory.
  bool reads_across = false;
  bool writes_across = false;
  /// How many transforms lie side by side, if either is true.
  std::int64_t side_by_side = 1;
  /// Multiplies its input by the twiddles of a longer transform.
  bool continues = false;
  /// Multiplies its result by a spectrum, and transforms it back.
  bool convolves = false;
  /// Turns its result into the spectrum of a real signal of twice the length.
  bool untangles = false;
};

struct GroupPlan {
  GroupRequest request;
  std::vector<std::int64_t> radices;
  /// Threads for each transform.
  std::int64_t lanes = 1;
  std::int64_t transforms = 1;
  /// Each transform's share of workgroup memory, in reals.
  std::int64_t stride = 1;
  /// A transform too long for that passes through it in this many pieces.
  std::int64_t pieces = 1;
  /// Whether the workgroup reads and writes its transforms as one run, through workgroup memory.
  bool is_staged = false;
};

/// Whether stages can make up `length`, with no convolution.
bool has_radices(const Gpu& gpu, std::int64_t length, bool is_double);

/// Nothing, if the device's limits leave no room for it. The length must have radices.
std::optional<GroupPlan> plan_group(const Gpu& gpu, const GroupRequest& request);

/// The statements of shaders/fourier.wgsl's entry point.
std::string group_statements(const GroupPlan& plan);

/// One stage's twiddles are the powers 1 to radix - 1 of the first `span` roots of `span * radix`.
struct Stage {
  std::int64_t radix;
  /// The length of the transforms that earlier stages have finished.
  std::int64_t span;
};

/// In running order. A convolution's second transform takes the radices backwards, so that it
/// starts on the very elements that each thread ended the first with.
std::vector<Stage> stages_of(const GroupPlan& plan);

/// Unused elements after each `span * radix`, which spread a stage's writes over the memory banks.
std::int64_t padding_after(const Stage& stage);
/// Of a transform with that padding.
std::int64_t padded_length(std::int64_t length, const Stage& stage);

}  // namespace shoal::gpu
