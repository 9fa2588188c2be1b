#include "backend/gpu/product/matrix_product.h"

#include <fmt/format.h>

#include <limits>

#include "backend/gpu/expression.h"
#include "backend/gpu/product/blocks.h"
#include "backend/gpu/product/sums.h"
#include "backend/gpu/product/tiles.h"
#include "runtime/halves.h"

namespace shoal::gpu {
namespace {

using Product = work::Product;

/// Along y and along x together.
constexpr std::int64_t most_phases = 24;

/// How many phases there are along x. The passes go through those for each one along y.
std::int64_t x_phases_of(const Product& work) {
  return std::ranges::count(work.passes, work.passes.front().y, &Pass::y);
}

/// Whether every row of the output reads the same of it, whatever their number.
bool is_bias(const Operand& input) {
  const Layout& view = input.layout;
  for (int axis = 0; axis + 1 < view.rank(); ++axis) {
    if (view.shape[axis] > 1 && view.strides[axis] != 0) return false;
  }
  return input.constant;
}

/// Whether an operand's rows lie along the depth, and how it is packed.
struct Side {
  bool along_depth;
  PackedOperand packed;

  /// `view` ends in the rows or columns, and then the depth.
  static Side of(Gpu& gpu, const Launch& launch, std::size_t input, const Layout& view) {
    const bool windowed = std::get<Product>(launch.work).windowed;
    // Weights that are packed once go across it, in longer runs.
    const bool across =
        input == 1 && launch.inputs[1].constant && !keeps_weights_along_depth(gpu, launch);
    const bool along =
        windowed || (!across && (view.strides[4] != 1 || (view.strides[5] == 1 && input == 0)));
    return {along,
            {gpu, launch.inputs[input], along ? view : view.permuted(last_two_swapped),
             launch.sizes_vary, Packing::words}};
  }

  /// In words.
  [[nodiscard]] std::int64_t stride(int axis) const { return packed.layout().strides[axis] / 8; }
};

class MatrixPlanner {
 public:
  MatrixPlanner(Gpu& gpu, const Product& work, const Launch& launch)
      : gpu_(gpu),
        work_(work),
        launch_(launch),
        shape_(launch.inputs[0].layout.shape),
        columns_(launch.inputs[1].layout.shape[Product::column]),
        columns_vary_(launch.sizes_vary && !launch.inputs[1].constant && !work.windowed),
        a_(Side::of(gpu, launch, 0, launch.inputs[0].layout)),
        b_(work.blocks
               ? Side{true, {gpu, launch}}
               : Side::of(gpu, launch, 1, launch.inputs[1].layout.permuted(last_two_swapped))) {
    for (const Pass& pass : work.passes) {
      rows_ = std::max(rows_, shape_[Product::image] * pass.y.count * pass.x.count);
      words_ = std::max(words_, pass.y.taps * pass.x.taps * tap_words());
    }
  }

  Routine plan(bool for_all_sizes) {
    const std::vector<MatrixTile> tiles = matrix_tiles(
        gpu_.matrix_units(), columns_vary_ ? 64 : columns_, launch_.sizes_vary, a_.along_depth);
    MatrixTile tile = tiles.front();
    Split split{1, std::numeric_limits<double>::infinity()};
    for (const MatrixTile& candidate : tiles) {
      const Split other = best_split(gpu_.cores(), candidate, groups_of(candidate),
                                     steps_of(candidate), launch_.output().size());
      if (other.microseconds < split.microseconds) {
        tile = candidate;
        split = other;
      }
    }
    if (for_all_sizes) request(tiles);

    const bool is_split = split.parts > 1;
    const Launch& launch = is_split ? bare_ : launch_;
    const double cost = 2 * static_cast<double>(launch.output().size() * words_) +
                        moving_cost(launch.output().size());
    const bool plain =
        expects_plain_views(launch) && has_plain_views(launch, 2, row_length_of(launch));
    Dispatch dispatch =
        gpu_.plan(shader(launch, tile, whole_quads(columns_), plain),
                  parameters(launch, tile, split.parts), groups_of(tile) * split.parts, cost);
    return finish_sums(gpu_, launch_, a_.packed, b_.packed,
                       {{std::move(dispatch)}, split.parts, is_split});
  }

 private:
  /// So that a warm model compiles nothing.
  void request(const std::vector<MatrixTile>& tiles) {
    for (const Launch* launch : {&launch_, &bare_}) {
      for (const MatrixTile& tile : tiles) {
        for (const bool aligned : {true, false}) {
          if (!columns_vary_ && aligned != whole_quads(columns_)) continue;
          gpu_.request(shader(*launch, tile, aligned, expects_plain_views(*launch)),
                       parameters(*launch, tile, 1));
        }
      }
    }
    plan_map(gpu_, launch_, 2, 1);
  }

  [[nodiscard]] std::int64_t tap_words() const { return ceil_div(shape_[Product::depth], 8); }

  [[nodiscard]] std::int64_t steps_of(const MatrixTile& tile) const {
    return std::max<std::int64_t>(ceil_div(8 * words_, tile.depth), 1);
  }

  [[nodiscard]] std::int64_t groups_of(const MatrixTile& tile) const {
    return shape_[Product::outer] * shape_[Product::inner] * std::ssize(work_.passes) *
           ceil_div(rows_, tile.rows()) * ceil_div(columns_, tile.columns());
  }

  [[nodiscard]] bool is_phased() const {
    const Pass& pass = work_.passes.front();
    return pass.y.output_step * pass.x.output_step > 1;
  }

  [[nodiscard]] Shader shader(const Launch& launch, const MatrixTile& tile, bool aligned,
                              bool plain) const {
    Shader result{"product_matrix",
                  {},
                  {{"a", DType::f16, Access::read_plain, "vec4u"},
                   {"b", DType::f16, Access::read_plain, "vec4u"}}};
    describe_blocks(result, work_, 8);
    add_expression(result, launch, 2);
    result.bindings.push_back(
        output_binding(launch, aligned ? Access::write_quads : Access::write_elements));
    // The kernel checks its largest result once, which costs less than checking each.
    const bool rounds = result.checks_overflow();
    if (rounds) {
      result.bindings.back().halves = Halves::native;
      result.libraries.emplace_back("narrowing");
    }
    plain &= !columns_vary_;
    for (std::size_t input = 2; plain && input < launch.inputs.size(); ++input) {
      result.set(fmt::format("is_bias{}", input - 2), is_bias(launch.inputs[input]));
    }
    // Quads that are finished together wait for their inputs together, but each costs a copy of
    // the expression.
    const std::int64_t together = !plain ? 2 : launch.expression.steps.size() <= 7 ? 8 : 4;
    tile.describe(result, gpu_.matrix_units(), {a_.along_depth, b_.along_depth}, together);
    // A thread fetches a word's depth of four columns at once.
    if (work_.blocks) result.set("loads1", ceil_div(tile.loads(gpu_.matrix_units(), 1), 4));
    result.set("operand0", "a").set("operand1", "b");
    return result.set("plain_operands", work_.blocks ? 1 : 2)
        .set("aligned", aligned)
        .set("rounds", rounds)
        .set("plain_views", plain)
        .set("windowed", work_.windowed)
        .set("phased", is_phased())
        .set("ragged", work_.windowed || columns_vary_ || shape_[Product::depth] % tile.depth != 0);
  }

  [[nodiscard]] Parameters parameters(const Launch& launch, const MatrixTile& tile,
                                      std::int64_t parts) const {
    Parameters result = output_parameters(launch, a_.packed.layout(), b_.packed.layout(), 8);
    result.add("rows", rows_)
        .add("steps", steps_of(tile))
        .add("part_steps", ceil_div(steps_of(tile), parts))
        .add("a_stride", a_.stride(4))
        .add("b_stride", b_.stride(4));
    if (!work_.windowed) return result;
    result.add("tap_words", tap_words())
        .add("height", shape_[Product::y])
        .add("width", shape_[Product::x])
        .add("a_image_stride", a_.stride(Product::image))
        .add("a_y_stride", a_.stride(Product::y))
        .add("b_y_stride", b_.stride(Product::kernel_y))
        .add("b_x_stride", b_.stride(Product::kernel_x))
        .add("output_height", work_.output_height)
        .add("output_width", work_.output_width)
        .add_sweep("y", work_.passes.front().y)
        .add_sweep("x", work_.passes.front().x);
    if (is_phased()) add_phases(result);
    return result;
  }

  void add_phases(Parameters& parameters) const {
    const std::int64_t across = x_phases_of(work_);
    const std::int64_t down = std::ssize(work_.passes) / across;
    std::vector<std::uint32_t> words;
    for (std::int64_t phase = 0; phase < down + across; ++phase) {
      const Sweep& sweep =
          phase < down ? work_.passes[phase * across].y : work_.passes[phase - down].x;
      for (const std::int64_t fact :
           {sweep.count, sweep.taps, sweep.input_first, sweep.kernel_first}) {
        words.push_back(static_cast<std::uint32_t>(fact));
      }
    }
    words.resize(4 * most_phases);
    parameters.add("images", shape_[Product::image])
        .add("y_phases", down)
        .add("x_phases", across)
        .add_block("phases", fmt::format("array<vec4u, {}>", most_phases), words);
  }

  Gpu& gpu_;
  const Product& work_;
  const Launch& launch_;
  const Launch bare_ = bare_sums(launch_);
  /// A's.
  const Dims& shape_;
  std::int64_t columns_;
  bool columns_vary_;
  Side a_;
  Side b_;
  /// Of the largest pass.
  std::int64_t rows_ = 0;
  std::int64_t words_ = 0;
};

}  // namespace

bool suits_matrix_units(const Gpu& gpu, const Product& work, const Launch& launch) {
  const Layout& a = launch.inputs[0].layout;
  const bool are_half = a.dtype == DType::f16 && launch.inputs[1].layout.dtype == DType::f16;
  if (gpu.matrix_units().side == 0 || !(work.half || are_half)) return false;
  const Pass& pass = work.passes.front();
  if (pass.y.output_step + pass.x.output_step > most_phases) return false;
  // A tap's depth is padded to eight.
  const bool depth_varies = launch.sizes_vary && !launch.inputs[1].constant && !work.windowed;
  return depth_varies || a.shape[Product::depth] >= (work.windowed ? 3 : 8);
}

bool keeps_weights_along_depth(const Gpu& gpu, const Launch& launch) {
  const auto& [weights, constant] = launch.inputs[1];
  return gpu.matrix_units().side > 0 && constant && !launch.sizes_vary &&
         weights.dtype == DType::f16 && lies_in_runs(weights.permuted(last_two_swapped), 8);
}

Routine prepare_on_matrix_units(Gpu& gpu, const Product& work, const Launch& launch,
                                bool for_all_sizes) {
  return MatrixPlanner(gpu, work, launch).plan(for_all_sizes);
}

}  // namespace shoal::gpu
