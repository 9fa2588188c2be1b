// Folds chunks of the middle axis of [outer, length, inner] into [outer, chunks, inner]. The threads
// of a chunk combine their results at the end. Each starts from its first term, so no identity is
// needed.

#include spread

var<workgroup> lane_results: array<${T}, 256>;

fn combine(a: ${T}, b: ${T}) -> ${T} {
  return ${combine};
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let spread = spread_of(group.x, thread);
  let lane = spread.lane;
  let terms = spread.terms;
  let inside = spread.inside && lane < terms;

  var result = ${T}();
  if inside {
    let first = spread.first;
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
    result /= ${T}(p.divisor);
#end
    output[result_place(spread)] = result;
  }
}
