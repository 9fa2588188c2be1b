// Puts rows' keys and values in a paged cache. A thread writes one quad of a key and of its value.

#include cached_rows

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = (p.first_group + group.x) * 64u + thread;
  let quad = index % QUADS;
  let head = index / QUADS % p.kv_heads;
  let row = index / QUADS / p.kv_heads;
  if row >= p.rows {
    return;
  }
  let key = head_at(row, p.heads + head);
  let value = head_at(row, p.heads + p.kv_heads + head);
  var squares = 0.0;
#if normed
  for (var feature = 0u; feature < FEATURES; feature++) {
    let given = load_rows(key + feature);
    squares += given * given;
  }
#end
  let factor = norm_factors(vec4(squares)).x;
  var keys = array<f32, 4>();
  var values = array<f32, 4>();
#for i 4
  keys[${i}] = placed_feature(row, key, 4u * quad + ${i}u) * factor;
  values[${i}] = plain_feature(value, 4u * quad + ${i}u);
#end
  let slot = place_of(row, 0u);
  let at = key_at(slot / PAGE_SLOTS, head, slot % PAGE_SLOTS) + quad;
  store_cache(4u * at, keys);
  store_cache(4u * (at + value_offset()), values);
}
