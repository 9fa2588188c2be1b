// Picks along the middle axis of [outer, length, inner], giving [outer, index_count, inner].

#include move

fn locate(position: u32) -> u32 {
  let piece = position / p.inner;
  let given = load_indices(p.index_offset + piece % p.index_count);
#if long_indices
  let low = given.x;
  let fits = given.y == 0u - (low >> 31u);
#else
  let low = u32(given);
  let fits = true;
#end
  var index = low + (low >> 31u) * p.length;
  if !fits || index >= p.length {
    atomicStore(&bad_index, 1u);
    index = 0u;
  }
  return p.source_offset + (piece / p.index_count * p.length + index) * p.inner + position % p.inner;
}

fn one_at(position: u32) -> ${T} {
  return load_source(locate(position));
}

fn quad_at(position: u32) -> array<${T}, 4> {
  return quad_source(locate(position));
}
