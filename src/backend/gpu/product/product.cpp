// Chooses how a matmul or a convolution is divided among workgroups.

#include <algorithm>
#include <limits>

#include "backend/gpu/expression.h"
#include "backend/gpu/product/blocks.h"
#include "backend/gpu/product/matrix_product.h"
#include "backend/gpu/product/matvec.h"
#include "backend/gpu/product/sums.h"
#include "backend/gpu/product/tiles.h"
#include "platform/os.h"

namespace shoal::gpu {
namespace {

using Product = work::Product;

/// One of the pipelines that a product can run on.
struct Variant {
  /// None for the skinny kernel.
  std::optional<Tile> tile;
  /// Whether it stores whole quads.
  bool aligned;
  /// Whether it can also read an A that is not made of quads.
  bool gathers = true;
  /// Whether A's quads lie along its rows instead, as in the gradient of a weight.
  bool transposed = false;
  /// Whether the depth may end within a step.
  bool ragged = true;
  /// Whether it reads only plain inputs for the expression.
  bool plain = false;
};

constexpr std::int64_t few = 4;

bool is_skinny(const Product& work, std::int64_t columns) {
  return !work.windowed && (work.output_width <= few || columns <= few);
}

class Planner {
 public:
  Planner(Gpu& gpu, const Product& work, const Launch& launch, const Layout& a, const Layout& b)
      : gpu_(gpu),
        work_(work),
        launch_(launch),
        a_(a),
        b_(b),
        batches_(a_.shape[Product::outer] * a_.shape[Product::inner]),
        depth_(launch.inputs[0].layout.shape[Product::depth]),
        columns_(launch.inputs[1].layout.shape[Product::column]),
        columns_vary_(launch.sizes_vary && !launch.inputs[1].constant && !work.windowed),
        on_matrix_units_(suits_matrix_units(gpu, work, launch)),
        a_in_quads_(a_.lies_in_quads()),
        small_(small_tile(columns_vary_ ? 64 : depth_)),
        larger_(choose_larger()) {
    const bool half_b = b.dtype == DType::f16;
    if (half_b) base_.bindings[1].element = "vec2u";
    base_.set("half_b", half_b);
    describe_blocks(base_, work, BlockFormat::block_unit);
    add_expression(base_, launch, 2);
  }

  /// A tiled kernel cuts the depth into `given_parts`, if there are any.
  Sums plan(std::optional<std::int64_t> given_parts = {}) {
    Variant variant{};
    Split split{1, std::numeric_limits<double>::infinity()};
    for (const Variant& candidate : table()) {
      if (!supports(candidate)) continue;
      if (const Split other = cost(candidate); other.microseconds < split.microseconds) {
        variant = candidate;
        split = other;
      }
    }
    if (!variant.tile) return plan_skinny();
    const Tile& tile = *variant.tile;
    const std::int64_t parts = given_parts.value_or(split.parts);

    std::vector<Dispatch> dispatches;
    for (const Pass& pass : work_.passes) {
      dispatches.push_back(gpu_.plan(shader(variant), tiled_parameters(pass, tile, parts),
                                     groups_of(pass, tile) * parts, cost_of(pass)));
    }
    return {std::move(dispatches), parts};
  }

  /// Requests every pipeline that `plan` could choose for other numbers of rows, so that a warm
  /// model compiles nothing. Without constant weights, the columns may change as well.
  void request_alternatives() {
    const Parameters tiled = tiled_parameters(work_.passes.front(), small_, 1);
    for (const Variant& variant : table()) {
      gpu_.request(shader(variant), variant.tile ? tiled : skinny_parameters({}));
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

  /// A browser's software adapter, SwiftShader, takes over 11 GB to compile a larger one with GELU.
  [[nodiscard]] bool needs_small_tiles() const { return has_event_loop && gpu_.info().software; }

  /// It depends only on what a model fixes, so at some sizes it may not suit.
  [[nodiscard]] Variant choose_large() const {
    if (columns_vary_) return {large_tile(64, 64), true, false};
    Tile tile = large_tile(columns_, depth_);
    if (needs_small_tiles()) {
      tile.thread_rows = 4;
      tile.thread_quads = 1;
    }
    const bool transposed =
        !launch_.sizes_vary && !work_.windowed && a_.permuted({0, 1, 2, 3, 5, 4}).lies_in_quads();
    return {.tile = tile,
            .aligned = whole_quads(columns_),
            .gathers =
                !transposed && (!whole_quads(a_.shape[Product::depth]) || a_.strides.back() != 1),
            .transposed = transposed,
            .ragged = depth_ % tile.depth != 0,
            .plain = expects_plain_views(launch_)};
  }

  /// Each costs a pipeline, so only a matmul as wide as a transformer's gets the medium tile too.
  [[nodiscard]] std::vector<Variant> choose_larger() const {
    constexpr std::int64_t wide = 256;
    const Variant large = choose_large();
    if (work_.windowed || columns_vary_ || large.transposed || std::min(columns_, depth_) < wide ||
        needs_small_tiles()) {
      return {large};
    }
    Variant medium = large;
    medium.tile = medium_tile;
    medium.ragged = depth_ % medium_tile.depth != 0;
    return {large, medium};
  }

  /// The kernels that this product can run on, at any of the sizes that its model may come with.
  [[nodiscard]] std::vector<Variant> table() const {
    std::vector<Variant> variants;
    for (const bool aligned : {true, false}) {
      if (!columns_vary_ && aligned != whole_quads(columns_)) continue;
      if (!work_.windowed) variants.push_back({{}, aligned});
      if (!on_matrix_units_) variants.push_back({small_, aligned});
    }
    if (!on_matrix_units_) variants.insert(variants.end(), larger_.begin(), larger_.end());
    return variants;
  }

  /// A skinny product's B may not be packed, and so no tile can read it.
  [[nodiscard]] bool supports(const Variant& variant) const {
    return variant.tile.has_value() != is_skinny(work_, columns_) &&
           variant.aligned == whole_quads(columns_) &&
           (variant.gathers || variant.transposed || a_in_quads_) &&
           (!variant.plain || has_plain_views(launch_, 2, row_length_of(launch_)));
  }

  [[nodiscard]] Split cost(const Variant& variant) const {
    if (!variant.tile) return {1, 0};  // it has no rival where it serves
    const Tile& tile = *variant.tile;
    std::int64_t steps = 1;
    for (const Pass& pass : work_.passes) steps = std::max(steps, steps_of(pass, tile));
    return best_split(gpu_.cores(), tile, groups_of(work_.passes.front(), tile), steps,
                      launch_.output().size());
  }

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

  [[nodiscard]] Shader shader(const Variant& variant) const {
    Shader result = base_;
    result.kernel = variant.tile ? "product_tiled" : "product_skinny";
    result.bindings.push_back(
        output_binding(launch_, variant.aligned ? Access::write_quads : Access::write_elements));
    result.set("aligned", variant.aligned)
        .set("gathers", variant.gathers)
        .set("transposed", variant.transposed)
        .set("windowed", work_.windowed);
    if (!variant.tile) return result;

    variant.tile->describe(result);
    // Only a short expression is worth a copy for each of several rows.
    const std::size_t steps = launch_.expression.steps.size();
    const std::int64_t round_rows = !variant.plain || steps > 7 ? 1
                                    : steps > 1                 ? 4
                                                                : variant.tile->thread_rows;
    return result.set("ragged", variant.ragged)
        .set("plain_views", variant.plain)
        .set("round_rows", round_rows);
  }

  [[nodiscard]] Parameters common_parameters(const Pass& pass, std::int64_t parts) const {
    Parameters parameters = output_parameters(launch_, a_, b_, 1);
    parameters.add("rows", rows_of(pass))
        .add("parts", parts)
        .add("a_in_quads", a_in_quads_)
        .add("a_x_stride", a_.strides[Product::x])
        .add("a_depth_stride", a_.strides[Product::depth])
        .add("b_depth_stride", b_.strides[Product::weight_depth]);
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

  /// How much of the depth a thread of the skinny kernel takes at a time.
  [[nodiscard]] std::int64_t run() const { return work_.blocks ? BlockFormat::block_unit : 4; }

  [[nodiscard]] Parameters skinny_parameters(const Lanes& lanes) const {
    Parameters parameters = common_parameters(work_.passes.front(), lanes.parts);
    parameters.add("b_in_quads", b_.lies_in_quads())
        .add("b_column_stride", b_.strides[Product::column])
        .add("depth_lanes", lanes.depth)
        .add("column_lanes", lanes.columns)
        .add("part_depth", round_up(ceil_div(depth_, lanes.parts), run()));
    return parameters;
  }

  Sums plan_skinny() {
    const Pass& pass = work_.passes.front();
    const std::int64_t quads = ceil_div(columns_, 4);
    Lanes lanes;
    // Wide rows of B are read in long runs; a few columns leave more threads for the depth.
    lanes.columns = lanes_for(quads, quads >= 1024 ? 32 : 8);
    // A small matrix is bound by waiting, which more workgroups on narrower strips shorten.
    while (lanes.columns > 2 &&
           4 * batches_ * rows_of(pass) * quads < 3 * gpu_.cores() * lanes.columns) {
      lanes.columns /= 2;
    }
    lanes.depth = lanes_for(ceil_div(depth_, 2 * run()), group_threads / lanes.columns);
    const std::int64_t groups =
        batches_ * ceil_div(rows_of(pass), lanes.rows()) * ceil_div(quads, lanes.columns);
    // Splitting the depth costs one more dispatch, so each part keeps several steps.
    const std::int64_t steps = ceil_div(depth_, run() * lanes.depth);
    const std::int64_t wanted = std::min({4 * gpu_.cores() / groups, steps / 8, gpu_.cores()});
    lanes.parts = std::max(wanted, ceil_div(steps, most_steps));
    return {{gpu_.plan(shader({{}, whole_quads(columns_)}), skinny_parameters(lanes),
                       groups * lanes.parts,
                       moving_cost(batches_ * rows_of(pass) * depth_ * columns_) / 4)},
            lanes.parts};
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
  /// Whether those take all but the skinny sizes.
  bool on_matrix_units_;
  bool a_in_quads_;
  Tile small_;
  std::vector<Variant> larger_;
  Shader base_{"", {}, {activation("a", a_.dtype), {"b", DType::f32}}};
};

/// Reading A an element at a time nearly halves a large matmul's speed, and a copy costs far less.
bool packs_rows(const Product& work, const Launch& launch) {
  constexpr std::int64_t many = 256;
  const Layout& a = launch.inputs[0].layout;
  const std::int64_t columns = launch.inputs[1].layout.shape[Product::column];
  if (work.windowed || launch.sizes_vary || a.permuted({0, 1, 2, 3, 5, 4}).lies_in_quads())
    return false;
  return std::min({columns, work.output_width, a.shape[Product::depth]}) >= many;
}

/// All that a product's pipelines depend on, besides the sizes that its model may vary.
std::string fixed_part(const Product& work, const Launch& launch) {
  std::vector<std::int64_t> facts{work.windowed,
                                  work.half,
                                  work.grouped,
                                  work.passes.size() > 1,
                                  expects_plain_views(launch),
                                  static_cast<int>(launch.output().dtype)};
  for (const auto& [view, constant] : launch.inputs) {
    facts.insert(facts.end(), {static_cast<int>(view.dtype), constant, view.strides.back() == 1});
  }
  const Operand& b = launch.inputs[1];
  if (b.constant || work.windowed)
    facts.insert(facts.end(), b.layout.shape.end() - 2, b.layout.shape.end());
  for (const auto& [op, dtype, arguments] : launch.expression.steps) {
    facts.insert(facts.end(), {static_cast<int>(op), static_cast<int>(dtype), arguments[0],
                               arguments[1], arguments[2]});
  }
  return {reinterpret_cast<const char*>(facts.data()), facts.size() * sizeof facts[0]};
}

Routine prepare_on_threads(Gpu& gpu, const Product& work, const Launch& launch,
                           bool for_all_sizes) {
  // Packing would cost more than a skinny product, unless it is done once for many columns.
  const Operand& b = launch.inputs[1];
  const std::int64_t columns = b.layout.shape[Product::column];
  const bool in_place =
      is_skinny(work, columns) && (!b.constant || columns <= few) && b.layout.dtype == DType::f32;
  const PackedOperand weights = work.blocks
                                    ? PackedOperand(gpu, launch)
                                    : PackedOperand(gpu, b, b.layout, launch.sizes_vary,
                                                    in_place ? Packing::any : Packing::quads);
  const PackedOperand rows(gpu, launch.inputs[0], launch.inputs[0].layout, false,
                           packs_rows(work, launch) ? Packing::quads : Packing::any);
  Planner planner(gpu, work, launch, rows.layout(), weights.layout());
  if (for_all_sizes) planner.request_alternatives();
  const bool is_wanted = is_skinny(work, columns) || !suits_matrix_units(gpu, work, launch);
  Sums sums = is_wanted ? planner.plan() : Sums{};

  // The kernel that stores f16 cannot store partial sums.
  if (launch.output().dtype == DType::f16 && (sums.parts > 1 || for_all_sizes)) {
    const Launch bare = bare_sums(launch);
    Planner of_bare(gpu, work, bare, rows.layout(), weights.layout());
    if (for_all_sizes) of_bare.request_alternatives();
    if (sums.parts > 1) sums = {of_bare.plan(sums.parts).dispatches, sums.parts, true};
  }
  return finish_sums(gpu, launch, rows, weights, std::move(sums));
}

}  // namespace

Routine prepare(Gpu& gpu, const Product& work, const Launch& launch) {
  if (launch.output().dtype == DType::f64) return prepare_double_product(gpu, work, launch);
  if (work.depthwise) return prepare_depthwise(gpu, work, launch);
  if (suits_matvec(work, launch)) return prepare_matvec(gpu, work, launch);
  const bool for_all_sizes = launch.sizes_vary && gpu.is_new(fixed_part(work, launch));
  if (!suits_matrix_units(gpu, work, launch))
    return prepare_on_threads(gpu, work, launch, for_all_sizes);

  // At another size, the other may be needed.
  const std::int64_t columns = launch.inputs[1].layout.shape[Product::column];
  if (is_skinny(work, columns)) {
    if (for_all_sizes && (columns > few || !launch.inputs[1].constant)) {
      prepare_on_matrix_units(gpu, work, launch, true);
    }
    return prepare_on_threads(gpu, work, launch, for_all_sizes);
  }
  if (for_all_sizes && !work.windowed) prepare_on_threads(gpu, work, launch, true);
  return prepare_on_matrix_units(gpu, work, launch, for_all_sizes);
}

}  // namespace shoal::gpu
