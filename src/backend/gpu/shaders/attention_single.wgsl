// Attention for a single query, as in generating text, where what counts is how long one workgroup
// takes. It has one head, and goes through the keys 256 at a time: first a thread scores a key, and
// then the threads spread over those keys and the quads of their values.

#include across_row
#include attention_total
#include softmax_terms

const QUADS = ${value_quads}u;
const LANES = 256u / QUADS;

var<workgroup> weights: array<f32, 256>;
var<workgroup> lane_sums: array<vec4f, 256>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = p.first_group + group.x;
  let place = vec4(1u, index / p.heads, index % p.heads, 0u);
  let key_place = vec4(place.xy, place.z / p.group, 0u);
  var peak = LOWEST;
  var total = 0.0;
  var sum = vec4f();
  for (var first = 0u; first < p.others; first += 256u) {
    let count = min(p.others - first, 256u);
    let own = first + min(thread, count - 1u);
    var products = vec4f();
#for q key_quads
    products += query[dot(p.query, place) / 4u + ${q}u] * key[(dot(p.key, key_place) + own * p.key.w) / 4u + ${q}u];
#end
    var score = (products.x + products.y + products.z + products.w) * p.scale;
#if masked
    score = masked_score(score, load_extra(dot(p.extra, place) + own * p.mask_key_stride));
#end
    let raised = max(peak, across_row(thread, finite_score(score), true));
    let kept = exp_below(peak, raised);
    peak = raised;
    weights[thread] = score_weight(score, raised);
    workgroupBarrier();

    total *= kept;
    sum *= kept;
    let column = (dot(p.value, key_place) + first * p.value.w) / 4u + thread % QUADS;
    for (var row = thread / QUADS; row < count; row += 4u * LANES) {
#for i 4
      let at${i} = min(row + ${i}u * LANES, count - 1u);
      let value${i} = value[column + at${i} * (p.value.w / 4u)];
#end
#for i 4
      let weight${i} = select(0.0, weights[at${i}], row + ${i}u * LANES < count);
      total += weight${i};
      sum += weight${i} * value${i};
#end
    }
    workgroupBarrier();
  }

  lane_sums[thread] = sum;
  weights[thread] = total;
  workgroupBarrier();
  if thread < QUADS {
    for (var lane = 1u; lane < LANES; lane++) {
      sum += lane_sums[lane * QUADS + thread];
      total += weights[lane * QUADS];
    }
    output[index * QUADS + thread] = select(sum * inverse_total(total), vec4f(), gives_zeros(total));
  }
}
