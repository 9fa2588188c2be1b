// Joins [outer, index_count, inner] to [outer, length, inner] through an array of indices.

// Where a position of the first lies in the second. A bad index sets a flag, and counts as 0.
fn indexed(position: u32) -> u32 {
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
  return (piece / p.index_count * p.length + index) * p.inner + position % p.inner;
}
