#include "codec/gpu/encoder.h"

#include "codec/gpu/source.h"
#include "graph/evaluate.h"
#include "runtime/parallel.h"

namespace shoal::codec {
namespace {

/// A batch from the host is gathered in the host's memory first.
constexpr std::int64_t most_uploaded_cells = std::int64_t{1} << 25;

/// Where each lane may write, in 32-bit words: the rows' lanes from a brick's start, with 16 bits
/// for each cell, and the corrections' from its end, with 8.
struct LaneRoom {
  LaneRoom(const Extent& brick, const Recipe& recipe)
      : segments(segments_of(brick, recipe)),
        lanes(most_lanes + segments),
        for_rows(ceil_div(rows_of(brick), most_lanes) * brick[last_axis] / 2 + 16),
        for_brick(lanes_of(brick) * for_rows + segments * for_segment) {}

  [[nodiscard]] std::int64_t room(std::int64_t lane) const {
    return lane < most_lanes ? for_rows : for_segment;
  }
  [[nodiscard]] std::int64_t start(std::int64_t brick, std::int64_t lane) const {
    return brick * for_brick + (lane < most_lanes
                                    ? lane * for_rows
                                    : for_brick - (lane - most_lanes + 1) * for_segment);
  }
  [[nodiscard]] Parameters added_to(Parameters parameters) const {
    return parameters.add("brick_lanes", lanes)
        .add("row_room", for_rows)
        .add("segment_room", for_segment)
        .add("brick_room", for_brick);
  }

  static constexpr std::int64_t for_segment = segment_cells / 4;
  std::int64_t segments;
  std::int64_t lanes;
  std::int64_t for_rows;
  std::int64_t for_brick;
};

struct LaneState {
  std::uint32_t state;
  std::uint32_t words;
  std::array<std::uint32_t, 2> kernels_own;
};

/// Runs a batch's kernels, and brings its lanes to the host.
class BatchEncoder {
 public:
  BatchEncoder(Backend& gpu, const Recipe& recipe, const Extent& nominal,
               const std::vector<GpuBrick>& bricks, const Memory& input)
      : gpu_(gpu),
        recipe_(recipe),
        places_(recipe.places(nominal)),
        room_(nominal, recipe),
        batch_(gpu, nominal, bricks),
        arenas_{arena(), arena()},
        values_(arena()),
        tables_(upload(gpu, recipe.tables)),
        words_(gpu.allocate(bricks.size() * room_.for_brick * 4)),
        used_on_gpu_(upload(gpu, std::vector<std::uint32_t>(bricks.size() * recipe.bands.size()))),
        states_on_gpu_(upload(gpu, std::vector<LaneState>(bricks.size() * room_.lanes))) {
    add_quantising(input);
    add_modelling();
    add_writing();
    batch_.run();
    used_ = download<std::uint32_t>(gpu, used_on_gpu_, bricks.size() * recipe.bands.size());
    states_ = download<LaneState>(gpu, states_on_gpu_, bricks.size() * room_.lanes);
    fetch_words(GpuBatch(gpu, nominal, bricks));
  }

  /// Empty if one of its lanes ran out of room.
  [[nodiscard]] RecordBytes record(std::int64_t brick, const Extent& extent, Header header) const {
    for (std::size_t band = 0; band < recipe_.bands.size(); ++band) {
      header.empty.push_back(used_[brick * recipe_.bands.size() + band] == 0);
    }
    Record record{Kind::coded, std::move(header), {}, {}};
    for (std::int64_t lane = 0; lane < most_lanes + segments_of(extent, recipe_); ++lane) {
      if (lane >= lanes_of(extent) && lane < most_lanes) continue;
      const std::int64_t slot = brick * room_.lanes + lane;
      const auto [state, count, unused] = states_[slot];
      if (count > 2 * room_.room(lane)) return {};
      std::byte* const words = &fetched_[4 * std::int64_t{moves_[slot][1]}];
      std::memcpy(words + 2 * std::size_t{count}, &state, sizeof state);
      record.lanes.emplace_back(words, 2 * (count + ceil_div(std::bit_width(state), 16)));
    }
    return write_record(record, DType::f32);
  }

 private:
  Memory arena() { return gpu_.allocate(batch_.count() * batch_.arena_cells() * 4); }
  [[nodiscard]] const Extent& extent_of(int band) const {
    return places_[recipe_.bands[band].node].extent;
  }

  void add_quantising(const Memory& input) {
    const auto add_from_cells = [&](bool compares) {
      batch_.add_for_cells(Shader{"from_cells"}.set("copies", 0).set("compares", compares), {},
                           {{"input", "u32", input}, {"arena", "i32", arenas_[0], true}},
                           batch_.arena_cells());
    };
    add_from_cells(false);
    batch_.add_transform(recipe_, false, arenas_);
    for (int band = 0; band < std::ssize(recipe_.bands); ++band) {
      const int depth = recipe_.nodes[recipe_.bands[band].node].depth;
      batch_.add_for_cells({"quantise"}, batch_.band_parameters(recipe_, band),
                           {{"arena", "i32", arenas_[depth % 2], true},
                            {"values", "i32", values_, true},
                            {"used", "atomic<u32>", used_on_gpu_, true}},
                           cells_of(extent_of(band)));
    }
    if (!recipe_.is_wavelet()) return;
    batch_.add_transform(recipe_, true, arenas_);
    add_from_cells(true);
    batch_.add({"write_corrections"}, room_.added_to({}), writing({{"misses", "i32", arenas_[0]}}),
               ceil_div(room_.segments, 32), gpu::moving_cost(batch_.arena_cells()));
  }

  /// The arenas are free by now, and take the numbers and the contexts.
  void add_modelling() {
    const Memory residuals = arena();
    for (const bool is_second : {false, true}) {
      Shader shader = GpuBatch::forecasting("model_band", recipe_).set("is_second", is_second);
      std::vector<Bound> buffers{{"values", "i32", values_},
                                 {"used", "u32", used_on_gpu_},
                                 {"residuals", "i32", residuals, !is_second}};
      if (is_second) {
        buffers.push_back({"numbers", "u32", arenas_[0], true});
        buffers.push_back({"contexts", "u32", arenas_[1], true});
      }
      for (int band = 0; band < std::ssize(recipe_.bands); ++band) {
        batch_.add_for_cells(shader, batch_.band_parameters(recipe_, band), buffers,
                             cells_of(extent_of(band)));
      }
    }
  }

  void add_writing() {
    // Some drivers end an invocation's loops after 65,535 rounds.
    constexpr std::int64_t most_steps = 32768;
    const std::vector<Bound> buffers = writing({{"used", "u32", used_on_gpu_},
                                                {"numbers", "u32", arenas_[0]},
                                                {"contexts", "u32", arenas_[1]}});
    for (int band = static_cast<int>(recipe_.bands.size()); band-- > 0;) {
      const Extent& extent = extent_of(band);
      std::int64_t end = ceil_div(rows_of(extent), most_lanes) * extent[last_axis];
      for (; end > 0; end -= most_steps) {
        const std::int64_t steps = std::min(end, most_steps);
        Parameters parameters = room_.added_to(batch_.band_parameters(recipe_, band));
        parameters.add("first_step", end - steps).add("end_step", end);
        batch_.add({"write_band"}, parameters, buffers, 1, gpu::moving_cost(steps * most_lanes));
      }
    }
  }

  /// `buffers`, with those of shaders/lane_writer.wgsl.
  [[nodiscard]] std::vector<Bound> writing(std::vector<Bound> buffers) const {
    buffers.push_back({"tables", "u32", tables_});
    buffers.push_back({"words", "u32", words_, true});
    buffers.push_back({"states", "vec4u", states_on_gpu_, true});
    return buffers;
  }

  /// Each lane gets room after it for its final state.
  void fetch_words(GpuBatch batch) {
    std::int64_t total = 0;
    for (std::int64_t slot = 0; slot < std::ssize(states_); ++slot) {
      const std::int64_t lane = slot % room_.lanes;
      const std::int64_t pairs = std::min(ceil_div(states_[slot].words, 2), room_.room(lane));
      moves_.push_back(quad_of({room_.start(slot / room_.lanes, lane), total, pairs, 0}));
      total += pairs + 1;
    }
    const Memory gathered = gpu_.allocate(4 * total);
    batch.add({"gather_lanes"}, {},
              {{"moves", "vec4u", upload(gpu_, moves_)},
               {"words", "u32", words_},
               {"gathered", "u32", gathered, true}},
              room_.lanes, gpu::moving_cost(room_.for_brick));
    batch.run();
    fetched_ = Buffer<std::byte>(4 * total);
    gpu_.download(gathered, {fetched_.data(), static_cast<std::size_t>(4 * total)});
  }

  Backend& gpu_;
  const Recipe& recipe_;
  std::vector<Place> places_;
  LaneRoom room_;
  GpuBatch batch_;
  std::array<Memory, 2> arenas_;
  Memory values_;
  Memory tables_;
  Memory words_;
  Memory used_on_gpu_;
  Memory states_on_gpu_;

  /// For each brick and band, whether it is not empty.
  std::vector<std::uint32_t> used_;
  std::vector<LaneState> states_;
  std::vector<Quad> moves_;
  Buffer<std::byte> fetched_;
};

/// Tells each of `bricks` where its cells lie in the buffer that is returned.
Memory input_for(Backend& gpu, Source& source, std::span<const std::int64_t> indices,
                 std::vector<GpuBrick>& bricks) {
  if (const DeviceArray* const array = source.on_gpu()) {
    for (std::size_t at = 0; at < bricks.size(); ++at) {
      bricks[at] = in_array(bricks[at], *array, source.bricks, indices[at]);
    }
    return array->memory;
  }
  const std::int64_t stride = cells_of(source.bricks.brick);
  const Buffer<float> all(std::ssize(bricks) * stride);
  for (std::int64_t first = 0; first < std::ssize(bricks); first += source.batch()) {
    const std::vector<Cells> cells =
        source.read(indices.subspan(first, std::min(source.batch(), std::ssize(bricks) - first)));
    parallel_for(std::ssize(cells), [&](std::int64_t at) {
      bricks[first + at].first_word = (first + at) * stride;
      bricks[first + at].strides = quad_of(strides_of(cells[at].extent));
      std::ranges::copy(cells[at].as<float>(), &all[(first + at) * stride]);
    });
  }
  return gpu.upload(std::as_bytes(std::span(all.data(), bricks.size() * stride)));
}

}  // namespace

Backend* gpu_for_encoding(const Info& info) {
  Backend* const gpu = current_gpu();
  const std::string_view reason = info.dtype != DType::f32                  ? "f64"
                                  : info.options.effort == Effort::max      ? "the highest effort"
                                  : info.options.target == Target::lossless ? "a lossless stream"
                                  : info.options.rewritable                 ? "a rewritable stream"
                                                                            : "";
  if (gpu == nullptr || reason.empty()) return gpu;
  notice(fmt::format("{} is encoded on the CPU instead of {}", reason, gpu->info().name));
  return nullptr;
}

std::int64_t bricks_in_gpu_batch(const Backend& gpu, const Source& source) {
  const std::int64_t cells =
      std::min(gpu.info().max_array_bytes / 8,
               source.on_gpu() != nullptr ? most_batch_cells : most_uploaded_cells);
  return std::max<std::int64_t>(cells / cells_of(source.bricks.brick), 1);
}

void encode_on_gpu(Backend& gpu, Source& source, const Scheme& scheme, std::int64_t first,
                   std::span<const Survey> surveys, std::vector<RecordBytes>& records) {
  const Role role = scheme.model[wavelet_role] ? wavelet_role : predictive_role;
  std::vector<std::int64_t> indices;
  std::vector<Grid> grids;
  std::vector<GpuBrick> bricks;
  for (std::int64_t at = 0; scheme.model[role] && at < std::ssize(surveys); ++at) {
    if (!records[at].empty() || surveys[at].has_specials) continue;
    const std::optional<Grid> grid = lossy_grid(DType::f32, surveys[at], scheme.tolerance);
    if (!grid) continue;
    indices.push_back(first + at);
    grids.push_back(*grid);
    bricks.emplace_back(source.bricks.box(first + at).extent, *grid, *scheme.model[role]);
  }

  if (!bricks.empty()) {
    const AtWork at_work;
    const Memory input = input_for(gpu, source, indices, bricks);
    const BatchEncoder encoder(gpu, *scheme.model[role], source.bricks.brick, bricks, input);
    parallel_for(std::ssize(bricks), [&](std::int64_t at) {
      const Extent extent = source.bricks.box(indices[at]).extent;
      RecordBytes record = encoder.record(at, extent, {role, grids[at]});
      if (scheme.settles_for(record.size(), cells_of(extent) * sizeof(float))) {
        records[indices[at] - first] = std::move(record);
      }
    });
  }
  if (std::ranges::any_of(records, &RecordBytes::empty)) {
    notice(
        fmt::format("bricks with special cells, or that barely compress, are encoded on the CPU "
                    "instead of {}",
                    gpu.info().name));
  }
}

}  // namespace shoal::codec
