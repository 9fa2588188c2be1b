// Joins the parts that cache_attention.wgsl leaves. A thread finishes one feature of one query.

#include softmax_terms

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = (p.first_group + group.x) * 64u + thread;
  let query = index / p.features;
  let row = query / p.heads;
  if row >= p.rows {
    return;
  }
  let keys = min(load_places(p.places_offset + row * p.places + 1u) + 1u, p.window);
  let first = query * p.parts * (p.quads + 1u);
  let end = first + groups_for(keys, 128u) * (p.quads + 1u);
  var peak = LOWEST;
  for (var part = first; part < end; part += p.quads + 1u) {
    peak = max(peak, parts[part + p.quads].x);
  }
  var total = 0.0;
  var sum = 0.0;
  for (var part = first; part < end; part += p.quads + 1u) {
    let figures = parts[part + p.quads];
    let share = exp_below(figures.x, peak);
    total += share * figures.y;
    sum += share * load_parts(4u * part + index % p.features);
  }
  put_output(index, sum / total);
}
