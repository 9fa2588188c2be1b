// For kernels that fold chunks of the middle axis of [outer, length, inner]: a workgroup's threads
// spread over the three axes as the parameters say.

struct Spread {
  outer: u32,
  chunk: u32,
  inner: u32,
  // The thread's place among those that share its chunk.
  lane: u32,
  // How many terms the chunk has, and where the first lies.
  terms: u32,
  first: u32,
  inside: bool,
}

fn spread_of(group: u32, thread: u32) -> Spread {
  let inner_groups = groups_for(p.inner, p.inner_lanes);
  let plane = p.inner_lanes * p.length_lanes;
  var rest = p.first_group + group;
  let inner = rest % inner_groups * p.inner_lanes + thread % p.inner_lanes;
  rest /= inner_groups;
  let chunk = rest % p.chunks;
  let outer = rest / p.chunks * (256u / plane) + thread / plane;
  return Spread(
    outer,
    chunk,
    inner,
    thread / p.inner_lanes % p.length_lanes,
    min(p.chunk_length, p.length - chunk * p.chunk_length),
    p.offset + (outer * p.length + chunk * p.chunk_length) * p.inner + inner,
    outer < p.outer && inner < p.inner,
  );
}

// In [outer, chunks, inner].
fn result_place(spread: Spread) -> u32 {
  return (spread.outer * p.chunks + spread.chunk) * p.inner + spread.inner;
}
