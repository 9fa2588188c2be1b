// Depthwise convolution and pooling, which share shaders/window.wgsl.

#include <algorithm>

#include "backend/gpu/expression.h"
#include "backend/gpu/product/packed_operand.h"

namespace shoal::gpu {
namespace {

/// Unrolled, the taps of a row are loaded all at once rather than one after the other.
constexpr std::int64_t most_unrolled = 9;

/// A dense, channels-last input and the size of its output.
struct Images {
  std::int64_t offset;
  std::int64_t count;
  std::int64_t height;
  std::int64_t width;
  std::int64_t channels;
  std::int64_t output_height;
  std::int64_t output_width;
};

Dispatch plan_window(Gpu& gpu, Shader shader, Parameters parameters, const Images& images,
                     const Pass& pass, Binding output) {
  const bool aligned = images.channels % 4 == 0;
  shader.set("aligned", aligned)
      .set("unrolled", std::clamp<std::int64_t>(pass.x.taps, 1, most_unrolled));
  output.access = aligned ? Access::write_quads : Access::write_elements;
  shader.bindings.push_back(std::move(output));

  const std::int64_t quads =
      images.count * pass.y.count * pass.x.count * ceil_div(images.channels, 4);
  parameters.add("quads", quads)
      .add("a_offset", images.offset)
      .add("a_in_quads", aligned && images.offset % 4 == 0)
      .add("height", images.height)
      .add("width", images.width)
      .add("channels", images.channels)
      .add("output_height", images.output_height)
      .add("output_width", images.output_width)
      .add_sweep("y", pass.y)
      .add_sweep("x", pass.x);
  return gpu.plan(shader, parameters, ceil_div(quads, group_threads),
                  moving_cost(quads * (4 + pass.y.taps * pass.x.taps)));
}

}  // namespace

bool window_fits(const Pass& pass) {
  // Some drivers stop a thread's loops after 65,535 rounds in all.
  return pass.y.taps * (ceil_div(pass.x.taps, most_unrolled) + 2) <= 60000;
}

Routine prepare_depthwise(Gpu& gpu, const work::Product& work, const Launch& launch) {
  using Product = work::Product;
  const Layout& a = launch.inputs[0].layout;
  const Images images{a.offset,
                      a.shape[Product::image],
                      a.shape[Product::y],
                      a.shape[Product::x],
                      a.shape[Product::inner],
                      work.output_height,
                      work.output_width};
  // The channels take the place of the columns.
  const Layout taps =
      launch.inputs[1].layout.permuted({Product::outer, Product::column, Product::kernel_y,
                                        Product::kernel_x, Product::weight_depth, Product::inner});
  const PackedOperand weights(gpu, launch.inputs[1], taps, launch.sizes_vary, Packing::quads);

  Shader shader{"window", {}, {activation("a", a.dtype), {"b", DType::f32}}};
  shader.set("weighted", 1);
  add_expression(shader, launch, 2);
  Parameters parameters;
  parameters.add("b_offset", weights.layout().offset / 4)
      .add("b_y_stride", weights.layout().strides[Product::kernel_y] / 4)
      .add("b_x_stride", weights.layout().strides[Product::kernel_x] / 4);
  add_expression(parameters, launch, 2, images.channels % 4 == 0, images.channels);

  std::vector<Dispatch> dispatches;
  for (const Pass& pass : work.passes) {
    dispatches.push_back(plan_window(gpu, shader, parameters, images, pass,
                                     output_binding(launch, Access::write_quads)));
  }
  return [&gpu, weights, dispatches = std::move(dispatches)](Inputs inputs, const Memory& output) {
    std::vector<Memory> arrays = gpu.arrays(inputs.subspan(2), output);
    arrays.insert(arrays.begin(), {inputs[0]->on(gpu), weights.on_device(*inputs[1])});
    for (const Dispatch& dispatch : dispatches) gpu.run(dispatch, arrays);
  };
}

Routine prepare(Gpu& gpu, const work::Pool& work, const Launch& launch) {
  const Layout& a = launch.inputs[0].layout;
  const Images images{a.offset,   a.shape[0],        a.shape[1],       a.shape[2],
                      a.shape[3], work.pass.y.count, work.pass.x.count};
  Shader shader{"window", {}, {activation("a", a.dtype)}, {"math_f32"}};
  shader.set("weighted", 0).set("average", work.average);
  return single(gpu, plan_window(gpu, shader, {}, images, work.pass,
                                 activation("output", launch.output().dtype, Access::write_quads)));
}

}  // namespace shoal::gpu
