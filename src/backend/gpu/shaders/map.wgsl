// Elementwise functions and strided copies; also the last step of a product whose depth was split.
// The output is dense, and each thread computes one quad of it.

#include expression

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let quad = (p.first_group + group.x) * 256u + thread;
  let quads = groups_for(p.count, 4u);
  if quad >= quads {
    return;
  }
  var sum = vec4<${Sum}>();
#if sums_parts
  for (var part = 0u; part < p.parts; part++) {
    sum += partial[part * quads + quad];
  }
#end
  var values = evaluate_quad(sum, quad * 4u, quad * 4u % p.row_length);
#if rounds
  // What lies past the end must not count as an overflow.
  #for i 3
  values[${next_i}] = select(0.0, values[${next_i}], quad * 4u + ${next_i}u < p.count);
  #end
#end
  store_output(quad * 4u, values);
}
