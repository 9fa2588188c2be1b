// Copies a six-axis view to dense rows, padded with zeros to p.row_quads. Each thread writes a quad.
// p.axes holds each axis's length and stride, innermost first.

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let quad = (p.first_group + group.x) * 256u + thread;
  if quad >= p.quads {
    return;
  }
  let row_quads = p.row_quads;
  let column = quad % row_quads * 4u;
  var rest = quad / row_quads;
  var at = p.offset;
#for axis 5
  at += rest % p.axes[${next_axis}].x * p.axes[${next_axis}].y;
  rest /= p.axes[${next_axis}].x;
#end
  if p.in_quads != 0u && column < p.axes[0].x {
    store_output(quad * 4u, quad_source(at + column));
    return;
  }
  var values = array<f32, 4>();
#for i 4
  if column + ${i}u < p.axes[0].x {
    values[${i}] = load_source(at + (column + ${i}u) * p.axes[0].y);
  }
#end
  store_output(quad * 4u, values);
}
