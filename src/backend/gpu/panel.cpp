// Linear algebra on narrow matrices.

#include "backend/gpu/gpu.h"

namespace shoal::gpu {
namespace {

Shader panel_shader(std::string kernel, DType dtype, std::initializer_list<const char*> inputs) {
  Shader shader{std::move(kernel)};
  shader.set("Real", is_double(dtype) ? "f64" : "f32")
      .set("least", is_double(dtype) ? "1e-292lf" : "1e-31")
      .set("complex", is_complex(dtype));
  for (const char* name : inputs)
    shader.bindings.push_back({name, dtype, Access::read_plain, "Scalar"});
  shader.bindings.push_back({"output", dtype, Access::write_plain, "Scalar"});
  return shader;
}

Routine prepare_substitution(Gpu& gpu, const work::Panel& work, const Launch& launch) {
  const Layout& sides = launch.inputs[1].layout;
  const std::int64_t rows = sides.shape.end()[-2];
  Parameters parameters;
  parameters.add("matrix_offset", launch.inputs[0].layout.offset)
      .add("offset", sides.offset)
      .add("lines", sides.size() / rows)
      .add("rows", rows)
      .add("columns", sides.shape.back())
      .add("upper", work.kind == work::Panel::Kind::solve_upper)
      .add("unit_diagonal", work.unit_diagonal);
  return single(gpu, gpu.plan(panel_shader("panel_solve", sides.dtype, {"matrix", "source"}),
                              parameters, ceil_div(sides.size() / rows, group_threads),
                              moving_cost(sides.size() * rows)));
}

}  // namespace

Routine prepare(Gpu& gpu, const work::Panel& work, const Launch& launch) {
  if (launch.inputs.size() == 2) return prepare_substitution(gpu, work, launch);
  const Layout& input = launch.inputs[0].layout;
  const std::int64_t rows = input.shape.end()[-2];
  const std::int64_t columns = input.shape.back();
  const std::int64_t count = input.size() / (rows * columns);
  Shader shader = panel_shader("panel_factor", input.dtype, {"source"});
  shader.set("lu", work.kind == work::Panel::Kind::lu)
      .set("cholesky", work.kind == work::Panel::Kind::cholesky)
      .set("qr", work.kind == work::Panel::Kind::qr);

  const std::int64_t column_lanes = lanes_for(columns, group_threads);
  const std::int64_t row_lanes = lanes_for(ceil_div(rows, 16), group_threads / column_lanes);
  Parameters parameters;
  parameters.add("offset", input.offset)
      .add("count", count)
      .add("rows", rows)
      .add("columns", columns)
      .add("pitch", launch.output().shape.back())
      .add("output_size", launch.output().size() / count)
      .add("row_lanes", row_lanes)
      .add("column_lanes", column_lanes);
  return single(
      gpu, gpu.plan(shader, parameters, ceil_div(count, group_threads / row_lanes / column_lanes),
                    moving_cost(input.size() * columns)));
}

Routine prepare(Gpu& /*gpu*/, const work::HostFunction& /*work*/, const Launch& /*launch*/) {
  throw std::logic_error("a host's function cannot run on a GPU");
}

}  // namespace shoal::gpu
