#pragma once

// What the GPU's decoder and encoder share: a batch of bricks, and the kernels to run over it.

#include "backend/gpu/gpu.h"
#include "codec/format/record.h"
#include "graph/plan.h"

namespace shoal::codec {

using gpu::Parameters;
using gpu::Shader;

/// A brick keeps only 32 threads busy, so a large GPU wants a thousand at once. The kernels need up
/// to 20 bytes for each cell.
inline constexpr std::int64_t most_batch_cells = 160'000'000;

using Quad = std::array<std::uint32_t, 4>;

Quad quad_of(const Extent& extent);

/// As `Brick` in shaders/brick.wgsl.
struct alignas(16) GpuBrick {
  explicit GpuBrick(const Extent& cells) : extent(quad_of(cells)) {}
  GpuBrick(const Extent& cells, const Grid& grid, const Recipe& recipe);

  Quad extent;
  /// Relative to the window that is being decoded.
  Quad origin{};
  /// Of its cells as floats, which start at `first_word`. A coded brick has its specials there.
  Quad strides{};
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

/// Null if the current device is the CPU.
Backend* current_gpu();

/// Whether each integer of the grid is an f32 that the kernels can build.
bool suits_gpu(const Grid& grid);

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

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::int64_t arena_cells() const { return cells_of(nominal_); }

  /// Adds a kernel with `brick_groups` workgroups for each brick, which also gets `bricks`.
  void add(Shader shader, Parameters parameters, std::vector<Bound> buffers,
           std::int64_t brick_groups, double brick_cost);
  /// The same with a thread for each of `cells`.
  void add_for_cells(Shader shader, Parameters parameters, std::vector<Bound> buffers,
                     std::int64_t cells);

  /// Splits or merges every node of the tree, between two arenas, with the root in the first.
  void add_transform(const Recipe& recipe, bool merges, const std::array<Memory, 2>& arenas);

  /// What shaders/forecast.wgsl needs.
  static Shader forecasting(std::string kernel, const Recipe& recipe);
  [[nodiscard]] Parameters band_parameters(const Recipe& recipe, int band) const;

  void run();

 private:
  Extent nominal_;
  std::int64_t count_;
  Memory bricks_;
  Plan plan_;
};

}  // namespace shoal::codec
