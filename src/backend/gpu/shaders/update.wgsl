// Writes [outer, positions, inner] over those positions along the middle axis of
// [outer, length, inner]. A thread moves one element.

#include indices

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let at = (p.first_group + group.x) * 256u + thread;
  if at < p.count {
    output[indexed(at)] = load_source(p.source_offset + at);
  }
}
