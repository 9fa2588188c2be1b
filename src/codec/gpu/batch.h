#pragma once

// What the GPU's decoder and encoder share: a batch of bricks, and the kernels to run over it.

#include "backend/gpu/gpu.h"
#include "codec/cpu/simd/simd.h"
#include "graph/plan.h"

namespace shoal::codec {

using gpu::Parameters;
using gpu::Shader;

using Quad = std::array<std::uint32_t, 4>;

Quad quad_of(const Extent& extent);
/// The same as a constant in a kernel.
std::string wgsl_of(const Extent& extent);

/// As `Brick` in shaders/brick.wgsl.
struct alignas(16) GpuBrick {
  explicit GpuBrick(const Extent& cells);
  GpuBrick(const Extent& cells, const Grid& grid);

  /// Sets what depends on its recipe.
  GpuBrick& coded_by(const Recipe& recipe, const Grid& grid);

  Quad extent;
  /// Relative to the window that is being decoded.
  Quad origin{};
  /// Of its cells as floats, which start at `first_word`. A coded brick has its specials there.
  Quad strides{};
  Quad hop;
  Quad empty_bands{};
  /// An extreme and its limit, or infinities.
  std::array<float, 2> least{};
  std::array<float, 2> greatest{};
  std::uint32_t first_word = 0;
  std::int32_t exponent = 0;
  std::int32_t low = 0;
  std::int32_t high = 0;
  std::int32_t step = 1;
  std::int32_t avoided = absent;
  std::int32_t centre = 0;
  Limits limits;
  std::uint32_t specials = 0;
};

/// As `Node` in shaders/brick.wgsl.
struct GpuNode {
  GpuNode() = default;
  /// `number` is -1 for a node that is split.
  GpuNode(const TreeNode& node, const Place& place, int number);

  Quad splits{};
  Quad phase{};
  std::uint32_t offset = 0;
  std::int32_t band = -1;
  std::array<std::uint32_t, 2> unused{};
};

/// Null if the current device is the CPU.
Backend* current_gpu();

/// The most cells to work on at once. The kernels need up to 28 bytes for each.
std::int64_t batch_cells(Backend& gpu);

/// How many bricks of `cells` to take at once, if each also needs a buffer's `other_bytes`. It is 0
/// if one is too large.
std::int64_t bricks_in_batch(Backend& gpu, std::int64_t cells, std::int64_t other_bytes);

/// Whether each integer of the grid is an f32 that the kernels can build.
bool suits_gpu(const Grid& grid);

/// `parameters`, with what shaders/input.wgsl needs to tell the special cells.
Parameters with_valid(Parameters parameters, const simd::Valid& valid);

/// The float that has this place among the floats, as `ordinal_of` in shaders/brick.wgsl counts.
float float_at(std::int32_t ordinal);

template <class T>
Memory upload(Backend& gpu, const std::vector<T>& values) {
  return gpu.upload(std::as_bytes(std::span(values)));
}

template <class T>
std::vector<T> download(Backend& gpu, const Memory& memory, std::size_t count) {
  std::vector<T> values(count);
  gpu.download(memory, std::as_writable_bytes(std::span(values)));
  return values;
}

/// A buffer as a kernel names it.
struct Bound {
  std::string name;
  std::string element;
  Memory memory;
  bool is_written = false;
};

/// A plan of custom launches over some bricks.
class GpuBatch {
 public:
  /// `nominal` is the extent of a brick that no edge cuts short.
  GpuBatch(Backend& gpu, const Extent& nominal, const std::vector<GpuBrick>& bricks);

  [[nodiscard]] Backend& gpu() const { return gpu_; }
  [[nodiscard]] const Extent& nominal() const { return nominal_; }
  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::int64_t arena_cells() const { return cells_of(nominal_); }
  [[nodiscard]] std::int64_t segments() const { return ceil_div(arena_cells(), segment_cells); }

  /// Describes the same bricks anew, for the kernels that are added next.
  void replace(const std::vector<GpuBrick>& bricks) { bricks_ = upload(gpu_, bricks); }

  /// Adds a kernel with `brick_groups` workgroups for each brick, which also gets `bricks`.
  void add(Shader shader, Parameters parameters, std::vector<Bound> buffers,
           std::int64_t brick_groups, double brick_cost);
  /// The same with a thread for every eight of `cells`.
  void add_for_cells(Shader shader, Parameters parameters, std::vector<Bound> buffers,
                     std::int64_t cells);
  /// The same with a workgroup for each segment.
  void add_for_segments(Shader shader, Parameters parameters, std::vector<Bound> buffers);

  /// Splits or merges every node of the tree, between two arenas, with the root in the first.
  void add_transform(const Recipe& recipe, bool merges, const std::array<Memory, 2>& arenas);

  /// Runs the kernels, and keeps them to be run again.
  void run();
  /// Runs the kernels and forgets them, so that the GPU works while more are added.
  void flush();

 private:
  Backend& gpu_;
  Extent nominal_;
  std::int64_t count_;
  Memory bricks_;
  Plan plan_;
};

/// `parameters`, with `value` as a field of this WGSL type.
template <class T>
Parameters& add_struct(Parameters& parameters, std::string_view name, std::string_view type,
                       const T& value) {
  const auto words = std::bit_cast<std::array<std::uint32_t, sizeof(T) / 4>>(value);
  return parameters.add_block(name, type, {words.begin(), words.end()});
}

/// `parameters`, with `axis` as a unit vector.
Parameters& add_axis(Parameters& parameters, int axis);

}  // namespace shoal::codec
