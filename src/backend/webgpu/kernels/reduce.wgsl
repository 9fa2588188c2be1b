// Folds chunks of the middle axis of [outer, length, inner] into [outer, chunks, inner]. A
// workgroup's threads spread over the three axes as the parameters say, and those along the length
// combine their results at the end. A lane starts from its first term, so no identity is needed.

var<workgroup> lane_results: array<${T}, 256>;

fn combine(a: ${T}, b: ${T}) -> ${T} {
  return ${combine};
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let inner_groups = groups_for(p.inner, p.inner_lanes);
  let plane = p.inner_lanes * p.length_lanes;
  var rest = p.first_group + group.x;
  let inner = rest % inner_groups * p.inner_lanes + thread % p.inner_lanes;
  rest /= inner_groups;
  let chunk = rest % p.chunks;
  let outer = rest / p.chunks * (256u / plane) + thread / plane;
  let lane = thread / p.inner_lanes % p.length_lanes;
  let terms = min(p.chunk_length, p.length - chunk * p.chunk_length);
  let inside = outer < p.outer && inner < p.inner && lane < terms;

  var result = ${T}();
  if inside {
    let first = p.offset + (outer * p.length + chunk * p.chunk_length) * p.inner + inner;
    let step = p.length_lanes;
    result = load_source(first + lane * p.inner);
    // Eight loads at a time are in flight together.
    for (var term = lane + step; term < terms; term += 8u * step) {
#for i 8
      let value${i} = load_source(first + min(term + ${i}u * step, terms - 1u) * p.inner);
#end
#for i 8
      if term + ${i}u * step < terms {
        result = combine(result, value${i});
      }
#end
    }
  }

  for (var half = p.length_lanes / 2u; half > 0u; half /= 2u) {
    if lane >= half && lane < 2u * half {
      lane_results[thread] = result;
    }
    workgroupBarrier();
    if lane < half && lane + half < terms {
      result = combine(result, lane_results[thread + half * p.inner_lanes]);
    }
  }
  if inside && lane == 0u {
#if divides
    result /= p.divisor;
#end
    output[(outer * p.chunks + chunk) * p.inner + inner] = result;
  }
}
