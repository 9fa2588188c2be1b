// Chooses how a matmul or a convolution is divided among workgroups.

#include <algorithm>

#include "backend/webgpu/expression.h"
#include "backend/webgpu/weights.h"

namespace shoal::webgpu {
namespace {

using Product = work::Product;

/// A workgroup's share of the output. See kernels/product_tiled.wgsl.
struct Tile {
  std::int64_t threads_down;
  std::int64_t threads_across;
  std::int64_t thread_rows;
  std::int64_t thread_quads;
  std::int64_t depth;

  [[nodiscard]] std::int64_t threads() const { return threads_down * threads_across; }
  [[nodiscard]] std::int64_t rows() const { return threads_down * thread_rows; }
  [[nodiscard]] std::int64_t columns() const { return threads_across * thread_quads * 4; }
  [[nodiscard]] std::int64_t slab_bytes() const { return (rows() + 4 + columns()) * depth * 4; }
};

/// For outputs too small to give every core a large tile.
constexpr Tile small_tile{16, 8, 4, 1, 16};

/// The widest and deepest tile that wastes little on padding.
Tile large_tile(const Gpu& gpu, std::int64_t columns, std::int64_t depth) {
  const auto wastes_little = [](std::int64_t size, std::int64_t step, std::int64_t least) {
    return 8 * round_up(size, step) <= 9 * round_up(size, least);
  };
  Tile tile = columns <= 16                     ? Tile{32, 4, 4, 1, 16}
              : wastes_little(columns, 128, 32) ? Tile{16, 16, 8, 2, 16}
              : wastes_little(columns, 64, 32)  ? Tile{16, 8, 8, 2, 16}
                                                : Tile{16, 8, 8, 1, 16};
  while (!wastes_little(depth, tile.depth, 4) || tile.slab_bytes() > gpu.workgroup_bytes()) {
    tile.depth /= 2;
  }
  return tile;
}

/// One of the pipelines that a product can run on.
struct Variant {
  /// None for the skinny kernel.
  std::optional<Tile> tile;
  /// Whether it stores whole quads.
  bool aligned;
  /// Whether it can also read an A that is not made of quads.
  bool gathers = true;
  /// Whether A's quads lie along its rows instead, as in the gradient of a weight.
  bool turned = false;
};

/// Keeps loops far below the 65,535 rounds at which some drivers stop them.
constexpr std::int64_t most_steps = 8192;

constexpr std::int64_t few = 4;

bool is_skinny(const Product& work, std::int64_t columns) {
  return !work.windowed && (work.output_width <= few || columns <= few);
}

class Planner {
 public:
  Planner(Gpu& gpu, const Product& work, const Launch& launch, const Layout& b)
      : gpu_(gpu),
        work_(work),
        launch_(launch),
        a_(launch.inputs[0].layout),
        b_(b),
        batches_(a_.shape[Product::outer] * a_.shape[Product::inner]),
        depth_(a_.shape[Product::depth]),
        columns_(launch.inputs[1].layout.shape[Product::column]),
        columns_vary_(launch.sizes_vary && !launch.inputs[1].constant && !work.windowed),
        a_in_quads_(a_.lies_in_quads()),
        large_(columns_vary_ ? Variant{large_tile(gpu, 64, 64), true, false}
                             : Variant{large_tile(gpu, columns_, depth_), whole_quads(columns_),
                                       !whole_quads(depth_) || a_.strides.back() != 1}) {
    add_expression(base_, launch, 2);
    if (!launch.sizes_vary && !work.windowed && a_.permuted({0, 1, 2, 3, 5, 4}).lies_in_quads()) {
      large_.turned = true;
      large_.gathers = false;
    }
  }

  /// The dispatches of every pass, and how many parts they leave each sum in.
  std::vector<Dispatch> plan(std::int64_t& parts) {
    const Pass& first = work_.passes.front();
    const bool aligned = whole_quads(columns_);
    if (is_skinny(work_, columns_)) return {plan_skinny(parts)};

    // A deep product fills the GPU by splitting its depth.
    constexpr std::int64_t long_part = 32;
    const std::int64_t splits =
        std::max<std::int64_t>(steps_of(first, *large_.tile) / long_part, 1);
    const bool suits = groups_of(first, *large_.tile) * splits >= filling_groups &&
                       large_.aligned == aligned &&
                       (large_.gathers || large_.turned || a_in_quads_);
    const Variant variant = suits ? large_ : Variant{small_tile, aligned};
    const Tile& tile = *variant.tile;
    std::int64_t steps = 1;
    for (const Pass& pass : work_.passes) steps = std::max(steps, steps_of(pass, tile));
    parts = choose_parts(groups_of(first, tile), steps, 6, 512 * filling_groups / tile.threads());

    std::vector<Dispatch> dispatches;
    for (const Pass& pass : work_.passes) {
      dispatches.push_back(gpu_.plan(shader(variant), tiled_parameters(pass, tile, parts),
                                     groups_of(pass, tile) * parts, cost_of(pass)));
    }
    return dispatches;
  }

  /// Requests every pipeline that `plan` could choose for other numbers of rows, so that a warm
  /// model compiles nothing. Without constant weights, the columns may change as well.
  void request_alternatives() {
    const Shader largest = shader(large_);
    if (!gpu_.is_new(largest.key({}) + (columns_vary_ ? "any columns" : ""))) return;
    const Parameters tiled = tiled_parameters(work_.passes.front(), small_tile, 1);
    gpu_.request(largest, tiled);
    for (const bool aligned : {true, false}) {
      if (!columns_vary_ && aligned != whole_quads(columns_)) continue;
      gpu_.request(shader({small_tile, aligned}), tiled);
      if (!work_.windowed) gpu_.request(shader({{}, aligned}), skinny_parameters({}));
    }
    plan_map(gpu_, launch_, 2, 1);
  }

 private:
  /// How a workgroup's threads lie over rows, depth and column quads.
  struct Lanes {
    std::int64_t depth = 1;
    std::int64_t columns = 1;
    std::int64_t parts = 1;

    [[nodiscard]] std::int64_t rows() const { return group_threads / depth / columns; }
  };

  [[nodiscard]] std::int64_t rows_of(const Pass& pass) const {
    return a_.shape[Product::image] * pass.y.count * pass.x.count;
  }

  [[nodiscard]] std::int64_t groups_of(const Pass& pass, const Tile& tile) const {
    return batches_ * ceil_div(rows_of(pass), tile.rows()) * ceil_div(columns_, tile.columns());
  }

  [[nodiscard]] std::int64_t steps_of(const Pass& pass, const Tile& tile) const {
    return pass.y.taps * pass.x.taps * ceil_div(depth_, tile.depth);
  }

  [[nodiscard]] double cost_of(const Pass& pass) const {
    const std::int64_t outputs = batches_ * rows_of(pass) * columns_;
    return 2 * static_cast<double>(outputs) *
               static_cast<double>(pass.y.taps * pass.x.taps * depth_) +
           moving_cost(outputs);
  }

  /// Splits the depth to reach `wanted` workgroups. That costs one more dispatch, so
  /// each part keeps at least `least_steps`.
  [[nodiscard]] std::int64_t choose_parts(std::int64_t groups, std::int64_t steps,
                                          std::int64_t least_steps, std::int64_t wanted) const {
    const std::int64_t parts =
        std::max(std::min({wanted / groups, steps / least_steps, filling_groups}),
                 ceil_div(steps, most_steps));
    gpu_.check_fits(Layout::dense(DType::f32, {parts, round_up(launch_.output.size(), 4)}));
    return parts;
  }

  [[nodiscard]] Shader shader(const Variant& variant) const {
    Shader result = base_;
    result.kernel = variant.tile ? "product_tiled" : "product_skinny";
    result.bindings.push_back(
        {"output", DType::f32, variant.aligned ? Access::write_quads : Access::write_elements});
    result.set("aligned", variant.aligned)
        .set("gathers", variant.gathers)
        .set("turned", variant.turned)
        .set("windowed", work_.windowed);
    if (!variant.tile) return result;

    const Tile& tile = *variant.tile;
    result.set("threads_down", tile.threads_down)
        .set("threads_across", tile.threads_across)
        .set("thread_rows", tile.thread_rows)
        .set("later_rows", tile.thread_rows - 1)
        .set("thread_quads", tile.thread_quads)
        .set("depth", tile.depth)
        .set("a_loads", ceil_div(tile.rows() * tile.depth / 4, tile.threads()))
        .set("b_loads", ceil_div(tile.columns() * tile.depth / 4, tile.threads()));
    return result;
  }

  [[nodiscard]] Parameters common_parameters(const Pass& pass, std::int64_t parts) const {
    const std::int64_t row_length = work_.grouped ? batches_ * columns_ : columns_;
    Parameters parameters;
    parameters.add("batches", batches_)
        .add("inner_batches", a_.shape[Product::inner])
        .add("rows", rows_of(pass))
        .add("depth", depth_)
        .add("columns", columns_)
        .add("parts", parts)
        .add("a_in_quads", a_in_quads_)
        .add("a_offset", a_.offset)
        .add("a_outer_stride", a_.strides[Product::outer])
        .add("a_inner_stride", a_.strides[Product::inner])
        .add("a_x_stride", a_.strides[Product::x])
        .add("a_depth_stride", a_.strides[Product::depth])
        .add("b_offset", b_.offset)
        .add("b_outer_stride", b_.strides[Product::outer])
        .add("b_inner_stride", b_.strides[Product::inner])
        .add("b_depth_stride", b_.strides[Product::weight_depth])
        .add("row_length", row_length)
        .add("batch_rows", work_.grouped ? 0 : launch_.output.size() / batches_ / columns_)
        .add("batch_columns", work_.grouped ? columns_ : 0);
    // A group's columns start a quad only if every group is whole quads.
    const bool aligned = whole_quads(columns_);
    add_expression(parameters, launch_, 2, aligned, aligned || !work_.grouped ? row_length : 0);
    return parameters;
  }

  [[nodiscard]] Parameters tiled_parameters(const Pass& pass, const Tile& tile,
                                            std::int64_t parts) const {
    Parameters parameters = common_parameters(pass, parts);
    parameters.add("steps", steps_of(pass, tile))
        .add("part_steps", ceil_div(steps_of(pass, tile), parts));
    if (!work_.windowed) return parameters;
    parameters.add("height", a_.shape[Product::y])
        .add("width", a_.shape[Product::x])
        .add("a_image_stride", a_.strides[Product::image])
        .add("a_y_stride", a_.strides[Product::y])
        .add("b_y_stride", b_.strides[Product::kernel_y])
        .add("b_x_stride", b_.strides[Product::kernel_x])
        .add("output_height", work_.output_height)
        .add("output_width", work_.output_width)
        .add_sweep("y", pass.y)
        .add_sweep("x", pass.x);
    return parameters;
  }

  [[nodiscard]] Parameters skinny_parameters(const Lanes& lanes) const {
    Parameters parameters = common_parameters(work_.passes.front(), lanes.parts);
    parameters.add("b_in_quads", b_.lies_in_quads())
        .add("b_column_stride", b_.strides[Product::column])
        .add("depth_lanes", lanes.depth)
        .add("column_lanes", lanes.columns)
        .add("part_depth", round_up(ceil_div(depth_, lanes.parts), 4));
    return parameters;
  }

  Dispatch plan_skinny(std::int64_t& parts) {
    const Pass& pass = work_.passes.front();
    const std::int64_t quads = ceil_div(columns_, 4);
    Lanes lanes;
    // Wide rows of B are read in long runs; a few columns leave more threads for the depth.
    lanes.columns = lanes_for(quads, quads >= 1024 ? 32 : 8);
    // A small matrix is bound by waiting, which more workgroups on narrower strips shorten.
    while (lanes.columns > 2 &&
           4 * batches_ * rows_of(pass) * quads < 3 * filling_groups * lanes.columns) {
      lanes.columns /= 2;
    }
    lanes.depth = lanes_for(ceil_div(depth_, 8), group_threads / lanes.columns);
    const std::int64_t groups =
        batches_ * ceil_div(rows_of(pass), lanes.rows()) * ceil_div(quads, lanes.columns);
    parts = lanes.parts =
        choose_parts(groups, ceil_div(depth_, 4 * lanes.depth), 8, 4 * filling_groups);
    return gpu_.plan(shader({{}, whole_quads(columns_)}), skinny_parameters(lanes), groups * parts,
                     moving_cost(batches_ * rows_of(pass) * depth_ * columns_) / 4);
  }

  Gpu& gpu_;
  const Product& work_;
  const Launch& launch_;
  const Layout& a_;
  const Layout& b_;
  std::int64_t batches_;
  std::int64_t depth_;
  std::int64_t columns_;
  bool columns_vary_;
  bool a_in_quads_;
  Variant large_;
  Shader base_{"", {}, {{"a", DType::f32}, {"b", DType::f32}}};
};

}  // namespace

Routine prepare(Gpu& gpu, const Product& work, const Launch& launch) {
  if (work.depthwise) return prepare_depthwise(gpu, work, launch);

  // Packing would cost more than a skinny product, unless it is done once for many columns.
  const Operand& b = launch.inputs[1];
  const std::int64_t columns = b.layout.shape[Product::column];
  const bool in_place = is_skinny(work, columns) && (!b.constant || columns <= few);
  const Weights weights(gpu, b, b.layout, launch.sizes_vary, in_place);
  Planner planner(gpu, work, launch, weights.layout());
  std::int64_t parts = 1;
  std::vector<Dispatch> dispatches = planner.plan(parts);
  if (launch.sizes_vary) planner.request_alternatives();
  std::optional<Dispatch> finish;
  if (parts > 1) finish = plan_map(gpu, launch, 2, parts);

  return [&gpu, weights, dispatches = std::move(dispatches), finish = std::move(finish),
          partial_bytes = parts * round_up(launch.output.size(), 4) * sizeof(float)](
             Inputs inputs, const Memory& output) {
    const Memory packed = weights.on_device(*inputs[1]);
    const Memory sums = finish ? gpu.allocate(partial_bytes) : output;
    std::vector<Memory> arrays = gpu.arrays(inputs.subspan(2), sums);
    arrays.insert(arrays.begin(), {inputs[0]->on(gpu), packed});
    for (const Dispatch& dispatch : dispatches) gpu.run(dispatch, arrays);
    if (!finish) return;
    arrays = gpu.arrays(inputs.subspan(2), output);
    arrays.insert(arrays.begin(), sums);
    gpu.run(*finish, arrays);
  };
}

}  // namespace shoal::webgpu
