// Joins the parts that cache_attention.wgsl leaves. A workgroup finishes SPAN quads of one query,
// and its threads spread over those and over the parts.

#include softmax_terms

const THREADS = 256u;
const SPAN = ${span}u;
const LANES = THREADS / SPAN;

// The weights are those of scores less the peak.
struct Part {
  sum: vec4f,
  peak: f32,
  total: f32,
}

var<workgroup> lane_parts: array<Part, THREADS>;

fn joined(a: Part, b: Part) -> Part {
  let peak = max(a.peak, b.peak);
  let shares = vec2(exp_below(a.peak, peak), exp_below(b.peak, peak));
  return Part(a.sum * shares.x + b.sum * shares.y, peak, a.total * shares.x + b.total * shares.y);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let spans = groups_for(p.quads, SPAN);
  let query = (p.first_group + group.x) / spans;
  let quad = (p.first_group + group.x) % spans * SPAN + thread % SPAN;
  let count = groups_for(min(load_places(p.places_offset + query / p.heads * p.places + 1u) + 1u, p.window), p.part_keys);

  var own = Part(vec4f(), LOWEST, 0.0);
  for (var part = thread / SPAN; part < count; part += 4u * LANES) {
#for i 4
    let at${i} = (query * p.parts + min(part + ${i}u * LANES, count - 1u)) * (p.quads + 1u);
    let figures${i} = parts[at${i} + p.quads];
    let sum${i} = parts[at${i} + min(quad, p.quads - 1u)];
#end
#for i 4
    if part + ${i}u * LANES < count {
      own = joined(own, Part(sum${i}, figures${i}.x, figures${i}.y));
    }
#end
  }
  lane_parts[thread] = own;
  workgroupBarrier();
  if thread >= SPAN {
    return;
  }
  for (var lane = 1u; lane < min(LANES, count); lane++) {
    own = joined(own, lane_parts[lane * SPAN + thread]);
  }
#for i 4
  if 4u * quad + ${i}u < p.features {
    put_output(query * p.features + 4u * quad + ${i}u, own.sum[${i}] / own.total);
  }
#end
}
