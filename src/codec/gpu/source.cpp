#include "codec/gpu/source.h"

#include "graph/evaluate.h"

namespace shoal::codec {
namespace {

GpuBatch batch_of(Backend& gpu, const Source& source, std::span<const std::int64_t> indices) {
  std::vector<GpuBrick> listed;
  listed.reserve(indices.size());
  for (const std::int64_t index : indices) {
    const GpuBrick brick(source.bricks.box(index).extent);
    listed.push_back(in_array(brick, *source.on_gpu(), source.bricks, index));
  }
  return {gpu, source.bricks.brick, listed};
}

std::vector<Survey> survey_on(Backend& gpu, const Source& source,
                              std::span<const std::int64_t> indices, const Valid& valid) {
  const AtWork at_work;
  GpuBatch batch = batch_of(gpu, source, indices);
  const std::int64_t segments = batch.segments();
  const Memory found = gpu.allocate(indices.size() * segments * sizeof(Quad));
  batch.add_for_segments(
      {"survey"}, with_valid({}, valid),
      {{"input", "u32", source.on_gpu()->memory}, {"surveys", "vec4i", found, true}});
  batch.run();

  const auto parts = download<std::array<std::int32_t, 4>>(gpu, found, indices.size() * segments);
  std::vector<Survey> surveys(indices.size());
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const auto [low, high, specials, unused] = parts[part];
    surveys[part / segments].add({float_at(low), float_at(high), specials != 0});
  }
  return surveys;
}

/// Cells that lie only on the GPU.
class GpuSource final : public Source {
 public:
  GpuSource(Backend& gpu, DeviceArray cells)
      : Source(DType::f32), gpu_(gpu), cells_(std::move(cells)) {}

  [[nodiscard]] const DeviceArray* on_gpu() const override { return &cells_; }

  std::vector<Survey> survey(std::span<const std::int64_t> indices, const Valid& valid) override {
    return survey_on(gpu_, *this, indices, valid);
  }

  std::vector<Cells> read(std::span<const std::int64_t> indices) override {
    const AtWork at_work;
    const std::size_t brick_bytes = cells_of(bricks.brick) * sizeof(float);
    const std::size_t most = gpu_.info().max_array_bytes / brick_bytes;
    std::vector<Cells> all(indices.size());
    for (std::size_t first = 0; first < indices.size(); first += most) {
      GpuBatch batch =
          batch_of(gpu_, *this, indices.subspan(first, std::min(most, indices.size() - first)));
      const std::size_t bytes = batch.count() * brick_bytes;
      const Memory arena = gpu_.allocate(bytes);
      batch.add_for_cells(
          Shader{"from_cells"}.set("gives_mask", 0).set("gives_integers", 0), with_valid({}, {}),
          {{"input", "u32", cells_.memory}, {"arena", "i32", arena, true}}, batch.arena_cells());
      batch.run();
      const Buffer<std::byte> host(static_cast<std::int64_t>(bytes));
      gpu_.download(arena, {host.data(), bytes});
      for (std::int64_t at = 0; at < batch.count(); ++at) {
        const Buffer<std::byte> own(host, at * static_cast<std::int64_t>(brick_bytes));
        all[first + at] = {dtype, bricks.box(indices[first + at]).extent, own};
      }
    }
    return all;
  }

 private:
  Backend& gpu_;
  DeviceArray cells_;
};

/// Cells that lie on the host, and have a copy on the GPU.
class UploadedSource final : public HostSource {
 public:
  UploadedSource(Backend& gpu, const Field& field, std::size_t bytes)
      : HostSource(field), gpu_(gpu) {
    const AtWork at_work;
    const std::span cells(static_cast<const std::byte*>(field.data), bytes);
    cells_ = {gpu.upload_in_pieces(cells, field.after_reading), 0};
  }

  [[nodiscard]] const DeviceArray* on_gpu() const override { return &cells_; }

  std::vector<Survey> survey(std::span<const std::int64_t> indices, const Valid& valid) override {
    return survey_on(gpu_, *this, indices, valid);
  }

 private:
  Backend& gpu_;
  DeviceArray cells_{};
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

std::unique_ptr<Source> uploaded(Backend& gpu, const Field& field) {
  // It should take no more memory than a batch does.
  const std::int64_t most_bytes = 16 * batch_cells(gpu);
  const std::int64_t bytes = element_count(field.shape) * std::int64_t{sizeof(float)};
  if (bytes == 0 || bytes > std::min(most_bytes, gpu.info().max_array_bytes)) return nullptr;
  const Extent dense = strides_of(on_four_axes(field.shape, field.shape, 1));
  const auto stride_matches = [&](int axis) {
    return on_four_axes(field.shape, field.strides, dense[axis])[axis] == dense[axis];
  };
  const bool is_dense =
      field.strides.empty() || std::ranges::all_of(std::array{0, 1, 2, 3}, stride_matches);
  if (!is_dense || field.big_endian) return nullptr;
  return std::make_unique<UploadedSource>(gpu, field, bytes);
}

GpuBrick in_array(GpuBrick brick, const DeviceArray& array, const Bricks& bricks,
                  std::int64_t index) {
  const Extent strides = strides_of(bricks.array);
  brick.strides = quad_of(strides);
  brick.first_word = array.first + offset_of(bricks.box(index).origin, strides);
  return brick;
}

}  // namespace shoal::codec
