// Puts rows' keys and values in a paged cache. A thread writes one quad of a key and of its value.

#include cached_rows

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = (p.first_group + group.x) * 64u + thread;
  let quad = index % QUADS;
  let head = index / QUADS % p.kv_heads;
  let row = index / QUADS / p.kv_heads;
  if row < p.rows {
    write_quad(row, head, quad);
  }
}
