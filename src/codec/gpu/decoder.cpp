#include "codec/gpu/decoder.h"

#include <utility>

#include "codec/cpu/brick_decoder.h"
#include "codec/gpu/wavefront.h"
#include "codec/timing.h"
#include "runtime/parallel.h"

namespace shoal::codec {
namespace {

/// The words that a batch's kernels read. Its pieces are copied on all threads.
class Upload {
 public:
  explicit Upload(std::int64_t table_words) : table(table_words), bytes_(4 * table_words) {}

  /// Returns the piece's position in 32-bit words.
  std::uint32_t add(std::span<const std::byte> piece) {
    pieces_.emplace_back(bytes_, piece);
    return std::exchange(bytes_, round_up(bytes_ + std::ssize(piece), 4)) / 4;
  }

  Memory send(Backend& gpu) const {
    const Buffer<std::byte> all(bytes_);
    std::ranges::copy(std::as_bytes(std::span(table)), all.data());
    parallel_for(std::ssize(pieces_), [&](std::int64_t index) {
      std::ranges::copy(pieces_[index].second, &all[pieces_[index].first]);
    });
    return gpu.upload({all.data(), static_cast<std::size_t>(bytes_)});
  }

  /// Comes first.
  std::vector<std::uint32_t> table;

 private:
  std::int64_t bytes_;
  std::vector<std::pair<std::int64_t, std::span<const std::byte>>> pieces_;
};

/// As shaders/network.wgsl reads it.
std::vector<std::int32_t> network_words(const Network& network) {
  std::vector<std::int32_t> words;
  for (int unit = 0; unit < network_units; ++unit) {
    words.insert(words.end(), network.hidden[unit].begin(), network.hidden[unit].end());
    words.insert(words.end(),
                 {network.hidden_bias[unit], network.output[0][unit], network.output[1][unit], 0});
  }
  words.insert(words.end(), {network.output_bias[0], network.output_bias[1], 0, 0});
  return words;
}

/// Plans the entropy decoding of a batch, band after band.
struct BandPlanner {
  void add(const Recipe& recipe, const Memory& tables, const std::array<Memory, 2>& outputs,
           bool is_mask) {
    const Wavefront wavefront(recipe, batch.nominal());
    const bool skips_masked = masks && !is_mask && !recipe.is_wavelet();
    Shader shader = wavefront.shader();
    shader.set("is_mask", is_mask).set("skips_masked", skips_masked);
    std::vector<Bound> buffers = shared;
    buffers.push_back({"tables", "u32", tables});
    if (recipe.is_wavelet()) buffers.push_back({"cells", "vec2i", cells, true});
    if (skips_masked) buffers.push_back({"masks", "i32", masks, true});
    if (recipe.network) {
      shader.set("units", network_units)
          .set("residual_taps", std::min(recipe.tap_count(), residual_taps))
          .set("value_taps", std::min(recipe.tap_count(), value_taps));
      buffers.push_back({"network", "vec4i", upload(batch.gpu(), network_words(*recipe.network))});
    }
    buffers.push_back({"output", "i32", {}, true});
    for (int band = 0; band < std::ssize(recipe.bands); ++band) {
      buffers.back().memory = outputs[recipe.nodes[recipe.bands[band].node].depth % 2];
      for (auto& [parameters, cost] : wavefront.dispatches(band, batch.count())) {
        parameters.add("resumes", std::exchange(resumes, true)).add("brick_lanes", brick_lanes);
        batch.add(shader, parameters, buffers, 1, cost);
      }
    }
  }

  GpuBatch& batch;
  std::int64_t brick_lanes;
  std::vector<Bound> shared;
  Memory cells;
  Memory masks;
  bool resumes = false;
};

/// The lanes lie end to end in the record.
std::span<const std::byte> all_lanes(const Record& record) {
  return {record.lanes.front().data(), record.payload.data()};
}

}  // namespace

Backend* gpu_for_decoding(DType dtype, const Window& window) {
  Backend* const gpu = current_gpu();
  if (gpu == nullptr || cells_of(window.extent) == 0) return nullptr;
  if (dtype == DType::f32 && window.level == 0) return gpu;
  notice(fmt::format("{} is decoded on the CPU instead of {}",
                     window.level > 0 ? "a preview" : "f64", gpu->info().name));
  return nullptr;
}

GpuDecoder::GpuDecoder(Backend& gpu, const Directory& directory, std::span<const Wanted> wanted,
                       const Window& window)
    : gpu_(gpu),
      directory_(directory),
      window_(window),
      output_(gpu.allocate(cells_of(window.extent) * sizeof(float))) {
  // The last group has the bricks that need no more than copying by the time they reach the GPU.
  std::array<std::vector<const Wanted*>, role_count + 1> groups;
  const Extent& nominal = directory.bricks.brick;
  const std::int64_t cells = cells_of(nominal);
  std::array<std::int64_t, role_count + 1> most{};
  most[role_count] = std::max<std::int64_t>(bricks_in_batch(gpu, cells, 0), 1);
  for (int role = 0; role < role_count; ++role) {
    if (!directory.model[role]) continue;
    most[role] = bricks_in_batch(gpu, cells, history_bytes(directory.model, role, nominal));
  }
  for (const Wanted& brick : wanted) {
    const Record& record = brick.record;
    const bool on_gpu = record.kind == Kind::coded && suits_gpu(record.header.grid) &&
                        std::ssize(all_lanes(record)) <= 4 * cells && most[record.header.role] > 0;
    groups[on_gpu ? record.header.role : role_count].push_back(&brick);
  }
  for (int role = 0; role <= role_count; ++role) {
    for (Group rest = groups[role]; !rest.empty();) {
      const Group group = rest.first(std::min<std::int64_t>(most[role], std::ssize(rest)));
      rest = rest.subspan(group.size());
      if (role == role_count) {
        add_ready(group);
      } else {
        add_coded(group, role);
      }
    }
  }
}

const Memory& GpuDecoder::decode() {
  for (GpuBatch& batch : batches_) batch.run();
  return output_;
}

Memory GpuDecoder::scratch(int slot, std::int64_t words) {
  auto& [size, memory] = scratch_[slot];
  if (words > size) scratch_[slot] = {words, gpu_.allocate(words * sizeof(std::uint32_t))};
  return memory;
}

GpuBrick GpuDecoder::placed(GpuBrick brick, const Box& box) const {
  for (int axis = 0; axis < axes; ++axis) {
    brick.origin[axis] = box.origin[axis] - window_.origin[axis];
  }
  return brick;
}

Parameters GpuDecoder::window_parameters() const {
  return Parameters().add_block("window", "vec4u", {window_.extent.begin(), window_.extent.end()});
}

void GpuDecoder::add_ready(Group group) {
  const auto needs_cpu = [](const Wanted* brick) {
    return brick->record.kind == Kind::coded || brick->record.kind == Kind::packed;
  };
  std::vector<Cells> decoded(group.size());
  if (std::ranges::any_of(group, needs_cpu)) {
    notice(fmt::format("some exact bricks are decoded on the CPU instead of {}", gpu_.info().name));
    on_cpu("decode bricks", [&] {
      parallel_for(std::ssize(group), [&](std::int64_t at) {
        if (!needs_cpu(group[at])) return;
        decoded[at] =
            decode_brick(group[at]->record, DType::f32, group[at]->box.extent, directory_.model)
                .cells;
      });
    });
  }
  Upload words(0);
  std::vector<GpuBrick> bricks;
  for (std::size_t at = 0; at < group.size(); ++at) {
    const auto& [box, record] = *group[at];
    GpuBrick& brick = bricks.emplace_back(placed(GpuBrick(box.extent), box));
    brick.first_word = words.add(needs_cpu(group[at]) ? decoded[at].bytes() : record.payload);
    if (record.kind != Kind::constant) brick.strides = quad_of(strides_of(box.extent));
  }
  GpuBatch& batch = batches_.emplace_back(gpu_, directory_.bricks.brick, bricks);
  batch.add_for_cells(Shader{"to_cells"}.set("is_coded", 0), window_parameters(),
                      {{"stream", "u32", words.send(gpu_)}, {"output", "u32", output_, true}},
                      batch.arena_cells());
}

void GpuDecoder::add_coded(Group group, int role) {
  const Recipe& recipe = *directory_.model[role];
  const Extent& nominal = directory_.bricks.brick;
  const std::int64_t segments = segments_of(nominal, recipe);
  const std::int64_t brick_lanes = most_lanes + segments;
  Upload words(2 * brick_lanes * std::ssize(group));
  // Even a lane that a brick lacks has words before it to look at.
  std::ranges::fill(words.table, 8);
  std::vector<GpuBrick> bricks;
  std::vector<std::array<std::uint32_t, most_specials>> specials(group.size());
  bool has_masks = false;
  for (std::int64_t at = 0; at < std::ssize(group); ++at) {
    const auto& [box, record] = *group[at];
    const Header& header = record.header;
    GpuBrick& brick = bricks.emplace_back(
        placed(GpuBrick(box.extent, header.grid).coded_by(recipe, header.grid), box));
    for (std::size_t band = 0; band < header.empty.size(); ++band) {
      if (header.empty[band]) brick.empty_bands[band / 32] |= 1U << (band % 32);
    }
    std::ranges::copy(header.specials, specials[at].begin());
    brick.specials = header.specials.size();
    brick.first_word = words.add(std::as_bytes(std::span(specials[at])));
    has_masks |= brick.specials > 0;

    std::uint32_t position = 2 * words.add(all_lanes(record));
    const std::int64_t row_lanes = lanes_of(box.extent);
    for (std::int64_t lane = 0; lane < std::ssize(record.lanes); ++lane) {
      const std::int64_t slot =
          at * brick_lanes + lane + (lane < row_lanes ? 0 : most_lanes - row_lanes);
      words.table[2 * slot] = position;
      words.table[2 * slot + 1] = position += record.lanes[lane].size() / 2;
    }
  }

  GpuBatch& batch = batches_.emplace_back(gpu_, nominal, bricks);
  const std::int64_t cells = batch.count() * batch.arena_cells();
  const Bound stream{"stream", "u32", words.send(gpu_)};
  const Memory tables = upload(gpu_, recipe.tables);
  const std::array arenas{scratch(0, cells), recipe.is_wavelet() ? scratch(1, cells) : Memory()};
  const Memory masks = has_masks ? scratch(2, cells) : Memory();
  const Bound states{"states", "vec2u", gpu_.allocate(batch.count() * most_lanes * 8), true};
  const Bound history{
      "history", "vec2i",
      scratch(3, batch.count() * history_bytes(directory_.model, role, nominal) / 4), true};
  BandPlanner bands{batch,
                    brick_lanes,
                    {stream, states, history},
                    recipe.is_wavelet() ? scratch(4, 2 * cells) : Memory(),
                    masks};
  if (has_masks) {
    const Recipe& mask_recipe = *directory_.model[mask_role];
    bands.add(mask_recipe, upload(gpu_, mask_recipe.tables), {masks, {}}, true);
  }
  bands.add(recipe, tables, arenas, false);
  batch.add_transform(recipe, true, arenas);
  batch.add({"read_corrections"}, Parameters().add("brick_lanes", brick_lanes),
            {stream, {"tables", "u32", tables}, {"integers", "i32", arenas[0], true}},
            ceil_div(segments, 32), gpu::moving_cost(batch.arena_cells()));

  std::vector<Bound> buffers{
      stream, {"integers", "i32", arenas[0]}, {"output", "u32", output_, true}};
  if (has_masks) buffers.push_back({"masks", "i32", masks});
  batch.add_for_cells(Shader{"to_cells"}.set("is_coded", 1).set("has_masks", has_masks),
                      window_parameters(), buffers, batch.arena_cells());
}

}  // namespace shoal::codec
