// Operators that rearrange, cut and join arrays.

#include <algorithm>
#include <array>
#include <numeric>

#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/operators.h"

namespace shoal::onnx {
namespace {

/// `axes` of `x`, or its first `count` if there are none.
Axes listed_axes(const Array& x, std::optional<Shape> axes, std::size_t count) {
  if (!axes) {
    axes.emplace(count);
    std::iota(axes->begin(), axes->end(), 0);
  }
  return axes_of(*axes, x.ndim());
}

Kernel build_reshape(Node& node) {
  return [target = node.list("shape", 1),
          allow_zero = node.flag("allowzero")](const Inputs& in) -> Outputs {
    Shape shape = target(in);
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
      if (shape[axis] == 0 && !allow_zero) shape[axis] = in[0].shape(axis);
    }
    return {reshape(in[0], std::move(shape))};
  };
}

Kernel build_flatten(Node& node) {
  return [axis = node.integer("axis", 1)](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    return {as_matrix(x, axis == x.ndim() ? x.ndim() : axis_of(x, axis))};
  };
}

Kernel build_squeeze(Node& node) {
  return [axes = node.list("axes", 1)](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    if (const auto listed = axes.find(in); listed && !listed->empty()) {
      return {squeeze(x, axes_of(*listed, x.ndim()))};
    }
    Shape shape = x.shape();
    std::erase(shape, 1);
    return {reshape(x, std::move(shape))};
  };
}

Kernel build_unsqueeze(Node& node) {
  return [axes = node.list("axes", 1)](const Inputs& in) -> Outputs {
    const Shape listed = axes(in);
    return {expand_dims(in[0], axes_of(listed, in[0].ndim() + std::ssize(listed)))};
  };
}

Kernel build_transpose(Node& node) {
  return [order = node.integers("perm").value_or(Shape())](const Inputs& in) -> Outputs {
    return {transpose(in[0], axes_of(order, in[0].ndim()))};
  };
}

Kernel build_expand(Node& node) {
  return [target = node.list("shape", 1)](const Inputs& in) -> Outputs {
    return {broadcast_to(in[0], broadcast_shapes("shape", in[0].shape(), target(in)))};
  };
}

Kernel build_tile(Node& node) {
  return [repeats = node.list("repeats", 1)](const Inputs& in) -> Outputs {
    const Shape counts = repeats(in);
    require_count("repeats", counts.size(), in[0].ndim());
    return {tile(in[0], counts)};
  };
}

Kernel build_concat(Node& node) {
  return [axis = node.integer("axis")](const Inputs& in) -> Outputs {
    return {concatenate(in.from(0), axis_of(in[0], axis))};
  };
}

Kernel build_split(Node& node) {
  const auto parts = static_cast<std::int64_t>(node.output_count());
  if (parts == 0 || node.integer("num_outputs", parts) != parts) {
    fail("'num_outputs' is not its number of outputs");
  }
  return [parts, axis = node.integer("axis", 0),
          split = node.list("split", 1)](const Inputs& in) -> Outputs {
    const int along = axis_of(in[0], axis);
    const std::int64_t length = in[0].shape(along);
    Shape sizes = split.find(in).value_or(Shape());
    if (sizes.empty()) {
      sizes.assign(parts, ceil_div(length, parts));
      sizes.back() = length - (parts - 1) * sizes.front();
    }
    require_count("split", sizes.size(), parts);
    const std::vector<Array> pieces = split_along(in[0], along, sizes);
    return {pieces.begin(), pieces.end()};
  };
}

Kernel build_slice(Node& node) {
  return [starts = node.list("starts", 1), ends = node.list("ends", 2), axes = node.list("axes", 3),
          steps = node.list("steps", 4)](const Inputs& in) -> Outputs {
    Array x = in[0];
    const Shape first = starts(in);
    const Shape last = ends(in);
    const Axes along = listed_axes(x, axes.find(in), first.size());
    const Shape strides = steps.find(in).value_or(Shape(first.size(), 1));
    require_count("ends", last.size(), first.size());
    require_count("axes", along.size(), first.size());
    require_count("steps", strides.size(), first.size());
    for (std::size_t i = 0; i < first.size(); ++i) {
      // Unlike in Python, a backward slice that starts before the array takes its first element.
      const std::int64_t reach = x.shape(along[i]);
      x = slice(x, along[i], std::clamp(first[i], -reach, reach),
                std::clamp(last[i], -reach - 1, reach),
                std::clamp(strides[i], -reach - 1, reach + 1));
    }
    return {x};
  };
}

/// Pads, or crops where a length is negative.
Array pad_or_crop(Array x, Shape before, Shape after, PadMode mode, const Array& value) {
  for (int axis = 0; axis < x.ndim(); ++axis) {
    const std::int64_t length = x.shape(axis);
    const std::int64_t total = before[axis] + length + after[axis];
    if (total < 0) fail("negative pads remove more than all of axis {}", axis);
    x = slice(x, axis, std::clamp<std::int64_t>(-before[axis], 0, length),
              std::clamp<std::int64_t>(length + after[axis], 0, length));
    before[axis] = std::clamp<std::int64_t>(before[axis], 0, total);
    after[axis] = total - before[axis] - x.shape(axis);
  }
  return pad(x, before, after, mode, value);
}

Kernel build_pad(Node& node) {
  const auto mode = node.choice<PadMode>("mode", {"constant", "edge", "reflect", "wrap"});
  const double fill = node.has_input(2) ? 0 : node.real("value", 0);
  return [mode, fill, pads = node.list("pads", 1),
          axes = node.list("axes", 3)](const Inputs& in) -> Outputs {
    const Array& x = in[0];
    const Shape lengths = pads(in);
    const Axes along = listed_axes(x, axes.find(in), x.ndim());
    require_count("pads", lengths.size(), 2 * along.size());
    Shape before(x.ndim());
    Shape after(x.ndim());
    for (std::size_t i = 0; i < along.size(); ++i) {
      before[along[i]] = bounded("pads", lengths[i]);
      after[along[i]] = bounded("pads", lengths[along.size() + i]);
    }
    const Array value = in.find(2) != nullptr ? reshape(in[2], {}) : Array(fill);
    return {pad_or_crop(x, before, after, mode, astype(value, x.dtype()))};
  };
}

Kernel build_center_crop_pad(Node& node) {
  return
      [target = node.list("shape", 1), axes = node.integers("axes")](const Inputs& in) -> Outputs {
        const Array& x = in[0];
        const Shape lengths = target(in);
        const Axes along = listed_axes(x, axes, x.ndim());
        require_count("shape", lengths.size(), along.size());
        Shape before(x.ndim());
        Shape after(x.ndim());
        for (std::size_t i = 0; i < along.size(); ++i) {
          const std::int64_t growth = bounded("shape", lengths[i], 0) - x.shape(along[i]);
          before[along[i]] = growth / 2;
          after[along[i]] = growth - growth / 2;
        }
        return {pad_or_crop(x, before, after, PadMode::constant, 0)};
      };
}

/// What DepthToSpace and SpaceToDepth share.
struct Blocks {
  explicit Blocks(Node& node)
      : side(bounded("blocksize", node.integer("blocksize"), 1)),
        channels_first(node.choice<bool>("mode", {"DCR", "CRD"})) {}

  static std::array<std::int64_t, 4> image_shape(const Array& x) {
    if (x.ndim() != 4) fail("needs 4 axes, not {}", to_string(x.shape()));
    return {x.shape(0), x.shape(1), x.shape(2), x.shape(3)};
  }

  std::int64_t side;
  bool channels_first;  ///< in the depth axis, a block's cells are adjacent
};

Kernel build_depth_to_space(Node& node) {
  return [blocks = Blocks(node)](const Inputs& in) -> Outputs {
    const auto [n, depth, h, w] = Blocks::image_shape(in[0]);
    const std::int64_t b = blocks.side;
    const std::int64_t c = depth / (b * b);
    const Array cells = blocks.channels_first
                            ? transpose(reshape(in[0], {n, c, b, b, h, w}), {0, 1, 4, 2, 5, 3})
                            : transpose(reshape(in[0], {n, b, b, c, h, w}), {0, 3, 4, 1, 5, 2});
    return {reshape(cells, {n, c, h * b, w * b})};
  };
}

Kernel build_space_to_depth(Node& node) {
  return [blocks = Blocks(node)](const Inputs& in) -> Outputs {
    const auto [n, c, h, w] = Blocks::image_shape(in[0]);
    const std::int64_t b = blocks.side;
    const Array cells = reshape(in[0], {n, c, h / b, b, w / b, b});
    const Axes order = blocks.channels_first ? Axes{0, 1, 3, 5, 2, 4} : Axes{0, 3, 5, 1, 2, 4};
    return {reshape(transpose(cells, order), {n, c * b * b, h / b, w / b})};
  };
}

constexpr Operator shape_rows[] = {
    {"CenterCropPad", build_center_crop_pad, 2},
    {"Concat", build_concat, 1, any_number},
    {"DepthToSpace", build_depth_to_space},
    {"Expand", build_expand, 2},
    {"Flatten", build_flatten},
    {"Pad", build_pad, 1, 4},
    {"Reshape", build_reshape, 2},
    {"Slice", build_slice, 1, 5},
    {"SpaceToDepth", build_space_to_depth},
    {"Split", build_split, 1, 2, any_number},
    {"Squeeze", build_squeeze, 1, 2},
    {"Tile", build_tile, 2},
    {"Transpose", build_transpose},
    {"Unsqueeze", build_unsqueeze, 1, 2},
};

}  // namespace

std::span<const Operator> shape_operators() { return shape_rows; }

}  // namespace shoal::onnx
