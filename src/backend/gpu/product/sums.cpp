#include "backend/gpu/product/sums.h"

#include "backend/gpu/expression.h"

namespace shoal::gpu {

std::size_t first_expression_input(const work::Product& work) {
  return !work.norm ? 2 : work.norm->gated ? 4 : 3;
}

std::int64_t row_length_of(const Launch& launch) {
  const Dims& shape = launch.inputs[1].layout.shape;
  const bool grouped = std::get<work::Product>(launch.work).grouped;
  return shape[work::Product::column] * (grouped ? shape[work::Product::inner] : 1);
}

Parameters output_parameters(const Launch& launch, const Layout& a, const Layout& b,
                             std::int64_t unit) {
  using Product = work::Product;
  const bool grouped = std::get<Product>(launch.work).grouped;
  const std::int64_t batches = a.shape[Product::outer] * a.shape[Product::inner];
  const std::int64_t columns = launch.inputs[1].layout.shape[Product::column];
  const std::int64_t row_length = row_length_of(launch);
  Parameters parameters;
  parameters.add("batches", batches)
      .add("inner_batches", a.shape[Product::inner])
      .add("depth", launch.inputs[0].layout.shape[Product::depth])
      .add("columns", columns)
      .add("a_offset", a.offset / unit)
      .add("a_outer_stride", a.strides[Product::outer] / unit)
      .add("a_inner_stride", a.strides[Product::inner] / unit)
      .add("b_offset", b.offset / unit)
      .add("b_outer_stride", b.strides[Product::outer] / unit)
      .add("b_inner_stride", b.strides[Product::inner] / unit)
      .add("row_length", row_length)
      .add("batch_rows", grouped ? 0 : launch.output().size() / batches / columns)
      .add("batch_columns", grouped ? columns : 0);
  // A group's columns start a quad only if every group is whole quads.
  const bool aligned = whole_quads(columns);
  add_expression(parameters, launch, first_expression_input(std::get<Product>(launch.work)),
                 aligned, aligned || !grouped ? row_length : 0);
  return parameters;
}

bool expects_plain_views(const Launch& launch) {
  const auto along_columns = [](const Operand& input) { return input.layout.strides.back() == 1; };
  return whole_quads(launch.inputs[1].layout.shape[work::Product::column]) &&
         (launch.sizes_vary
              ? std::ranges::all_of(std::span(launch.inputs).subspan(2), along_columns)
              : has_plain_views(launch, 2, row_length_of(launch)));
}

Launch bare_sums(const Launch& launch) {
  return {launch.work,
          {launch.inputs[0], launch.inputs[1]},
          {Layout::dense(DType::f32, launch.output().shape)},
          {{{Op::product, DType::f32}}, {}},
          launch.sizes_vary};
}

Routine finish_sums(Gpu& gpu, const Launch& launch, PackedOperand a, PackedOperand b, Sums sums) {
  const Layout partial =
      Layout::dense(DType::f32, {sums.parts, round_up(launch.output().size(), 4)});
  std::optional<Dispatch> finish;
  if (sums.parts > 1) {
    gpu.check_fits(partial);
    finish = plan_map(gpu, launch, 2, sums.parts);
  }
  return [&gpu, a = std::move(a), b = std::move(b), sums = std::move(sums),
          finish = std::move(finish),
          partial_bytes = partial.bytes()](Inputs inputs, const Memory& output) {
    const Memory target = finish ? gpu.allocate(partial_bytes) : output;
    std::vector<Memory> arrays = gpu.arrays(sums.are_bare ? Inputs() : inputs.subspan(2), target);
    arrays.insert(arrays.begin(), {a.on_device(*inputs[0]), b.on_device(*inputs[1])});
    for (const Dispatch& dispatch : sums.dispatches) gpu.run(dispatch, arrays);
    if (!finish) return;
    arrays = gpu.arrays(inputs.subspan(2), output);
    arrays.insert(arrays.begin(), target);
    gpu.run(*finish, arrays);
  };
}

}  // namespace shoal::gpu
