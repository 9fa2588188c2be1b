#include "codec/gpu/source.h"

#include <cmath>

#include "graph/evaluate.h"
#include "runtime/parallel.h"

namespace shoal::codec {
namespace {

/// Floats in their order, with both zeros as 0.
std::int32_t ordinal_of(float value) {
  return std::bit_cast<std::int32_t>(std::abs(value)) * (value < 0 ? -1 : 1);
}
float float_at(std::int32_t ordinal) {
  return std::bit_cast<float>(std::abs(ordinal)) * (ordinal < 0 ? -1.0F : 1.0F);
}

class GpuSource final : public Source {
 public:
  GpuSource(Backend& gpu, DeviceArray cells)
      : Source(DType::f32), gpu_(gpu), cells_(std::move(cells)) {}

  [[nodiscard]] const DeviceArray* on_gpu() const override { return &cells_; }

  std::vector<Survey> survey(std::span<const std::int64_t> indices, const Valid& valid) override {
    const AtWork at_work;
    GpuBatch batch = batch_of(indices);
    const std::int64_t segments = ceil_div(batch.arena_cells(), segment_cells);
    const Memory found = gpu_.allocate(indices.size() * segments * sizeof(Quad));
    batch.add({"survey"},
              Parameters()
                  .add("fill", ordinal_of(static_cast<float>(valid.fill)))
                  .add("least", ordinal_of(static_cast<float>(valid.least)))
                  .add("greatest", ordinal_of(static_cast<float>(valid.greatest))),
              {{"input", "u32", cells_.memory}, {"surveys", "vec4i", found, true}}, segments,
              gpu::moving_cost(batch.arena_cells()));
    batch.run();

    const auto parts =
        download<std::array<std::int32_t, 4>>(gpu_, found, indices.size() * segments);
    std::vector<Survey> surveys(indices.size());
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const auto [low, high, specials, unused] = parts[part];
      surveys[part / segments].add({float_at(low), float_at(high), specials != 0});
    }
    return surveys;
  }

  std::vector<Cells> read(std::span<const std::int64_t> indices) override {
    const AtWork at_work;
    const std::size_t brick_bytes = cells_of(bricks.brick) * sizeof(float);
    const std::size_t most = gpu_.info().max_array_bytes / brick_bytes;
    std::vector<Cells> all(indices.size());
    for (std::size_t first = 0; first < indices.size(); first += most) {
      GpuBatch batch = batch_of(indices.subspan(first, std::min(most, indices.size() - first)));
      const std::size_t bytes = batch.count() * brick_bytes;
      const Memory arena = gpu_.allocate(bytes);
      batch.add_for_cells(Shader{"from_cells"}.set("copies", 1), {},
                          {{"input", "u32", cells_.memory}, {"arena", "i32", arena, true}},
                          batch.arena_cells());
      batch.run();
      const Buffer<std::byte> host(static_cast<std::int64_t>(bytes));
      gpu_.download(arena, {host.data(), bytes});
      parallel_for(batch.count(), [&](std::int64_t at) {
        const Cells& cells = all[first + at] = Cells(dtype, bricks.box(indices[first + at]).extent);
        std::memcpy(cells.buffer.data(), host.data() + at * brick_bytes, cells.bytes().size());
      });
    }
    return all;
  }

 private:
  GpuBatch batch_of(std::span<const std::int64_t> indices) {
    std::vector<GpuBrick> listed;
    for (const std::int64_t index : indices) {
      listed.push_back(in_array(GpuBrick(bricks.box(index).extent), cells_, bricks, index));
    }
    return {gpu_, bricks.brick, listed};
  }

  Backend& gpu_;
  DeviceArray cells_;
};

}  // namespace

std::unique_ptr<Source> source_on_gpu(const Array& array) {
  Backend* const gpu = current_gpu();
  if (gpu == nullptr || array.dtype() != DType::f32 || array.size() == 0) return nullptr;
  const AtWork at_work;
  Tensor given = tensor_of(array);
  if (given.storage && !given.storage->needs_download()) return nullptr;
  if (!given.storage || !given.layout.is_dense()) {
    given = evaluated(Node::make(primitive::Contiguous{}, DType::f32, array.shape(), {array}));
  }
  const auto& [layout, storage] = given;
  if (storage->deferred_error()) storage->deferred_error()->raise();
  if (!storage->needs_download()) return nullptr;
  return std::make_unique<GpuSource>(*gpu, DeviceArray{storage->on(*gpu), layout.offset});
}

GpuBrick in_array(GpuBrick brick, const DeviceArray& array, const Bricks& bricks,
                  std::int64_t index) {
  const Extent strides = strides_of(bricks.array);
  brick.strides = quad_of(strides);
  brick.first_word = array.first + offset_of(bricks.box(index).origin, strides);
  return brick;
}

}  // namespace shoal::codec
