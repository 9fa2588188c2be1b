// The statistics of an instance norm; see work::NormFactors in runtime/launch.h. A thread takes eight
// terms at a time, finds their squares about their own mean, and merges those in, so that a large
// mean costs no accuracy.
//
// A long axis is cut into chunks, whose moments go to [outer, chunks, inner, 4]. A second dispatch
// merges those.

#include spread

// A count, a mean, and the sum of squares about it.
alias Moments = vec3f;

var<workgroup> lane_moments: array<Moments, 256>;

fn merge(a: Moments, b: Moments) -> Moments {
  let share = b.x / max(a.x + b.x, 1.0);
  let gap = b.y - a.y;
  return Moments(a.x + b.x, a.y + gap * share, a.z + b.z + gap * (gap * (a.x * share)));
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let spread = spread_of(group.x, thread);
  let lane = spread.lane;
  let terms = select(0u, spread.terms, spread.inside);
  let step = p.length_lanes;

  var own = Moments();
  for (var term = lane; term < terms; term += 8u * step) {
#for i 8
    let at${i} = spread.first + min(term + ${i}u * step, terms - 1u) * p.inner;
    let counts${i} = term + ${i}u * step < terms;
#end
    if p.merges != 0u {
#for i 8
      let part${i} = Moments(source[at${i}].xyz);
#end
#for i 8
      own = merge(own, select(Moments(), part${i}, counts${i}));
#end
      continue;
    }
    var fresh = Moments();
#for i 8
    let value${i} = load_source(at${i});
    fresh += select(Moments(), Moments(1.0, value${i}, 0.0), counts${i});
#end
    fresh.y /= fresh.x;
#for i 8
    fresh.z += select(0.0, (value${i} - fresh.y) * (value${i} - fresh.y), counts${i});
#end
    own = merge(own, fresh);
  }

  for (var half = p.length_lanes / 2u; half > 0u; half /= 2u) {
    if lane >= half && lane < 2u * half {
      lane_moments[thread] = own;
    }
    workgroupBarrier();
    if lane < half {
      own = merge(own, lane_moments[thread + half * p.inner_lanes]);
    }
  }
  if !spread.inside || lane != 0u {
    return;
  }
  let at = result_place(spread);
  if p.chunks > 1u {
#for i 3
    output[4u * at + ${i}u] = own[${i}];
#end
    return;
  }
  let scale = load_weight(p.weight_offset + at) / sqrt(own.z / own.x + p.epsilon);
  output[at] = scale;
  output[p.outer * p.inner + at] = load_bias(p.bias_offset + at) - own.y * scale;
}
