// For kernels that only move elements, given `one_at(position)` and `quad_at(position)` of the
// output. Each thread writes one quad, and reads it as one where the parameters allow.

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let first = ((p.first_group + group.x) * 256u + thread) * 4u;
  if first >= p.count {
    return;
  }
  if p.in_quads != 0u {
    store_output(first, quad_at(first));
    return;
  }
  let at = min(vec4(first) + vec4(0u, 1u, 2u, 3u), vec4(p.count - 1u));
  store_output(first, array(one_at(at.x), one_at(at.y), one_at(at.z), one_at(at.w)));
}
