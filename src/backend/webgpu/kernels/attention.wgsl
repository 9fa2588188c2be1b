// Attention; see work::Attention in core/launch.h. A thread holds one query and its weighted sum in
// registers, and goes through a share of the keys four at a time, rescaling the sum as the largest
// score rises. Neighbouring threads have different queries and read the same key, so nothing is
// staged. The threads of one query merge their sums at the end.

const THREADS = 128u;
// Stands for minus infinity, which a shader may assume away.
const LOWEST = -3.4028234e38;

var<workgroup> lane_peaks: array<vec2f, THREADS>;
var<workgroup> lane_sums: array<vec4f, 512>;

fn exp_below(x: vec4f, peak: f32) -> vec4f {
  return exp(max(x - vec4(peak), vec4(-200.0)));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row_groups = groups_for(p.queries, p.row_lanes);
  var rest = p.first_group + group.x;
  let first_row = rest % row_groups * p.row_lanes;
  rest /= row_groups;
  let head = rest % p.heads;
  let batch = rest / p.heads;
  let row_lane = thread % p.row_lanes;
  let row = min(first_row + row_lane, p.queries - 1u);
  let key_lanes = THREADS / p.row_lanes;

  // Each array's offset, and its strides along batch, head and position.
  let place = vec4(1u, batch, head, 0u);
  let query_at = (dot(p.query, place) + row * p.query.w) / 4u;
  let keys_at = dot(p.key, place) / 4u;
  let values_at = dot(p.value, place) / 4u;
#for q key_quads
  let query${q} = query[query_at + ${q}u] * p.scale;
#end
#for q value_quads
  var sum${q} = vec4f();
#end
  var peak = LOWEST;
  var total = 0.0;

  for (var first = thread / p.row_lanes * 4u; first < p.keys; first += key_lanes * 4u) {
    let wanted = first + vec4(0u, 1u, 2u, 3u);
    let chosen = min(wanted, vec4(p.keys - 1u));
    var scores = vec4f();
#for i 4
    {
      let at = keys_at + chosen[${i}] * (p.key.w / 4u);
      var products = vec4f();
  #for q key_quads
      products = fma(query${q}, key[at + ${q}u], products);
  #end
      scores[${i}] = products.x + products.y + products.z + products.w;
  #if masked
      scores[${i}] += load_mask(dot(p.mask, place) + row * p.mask.w + chosen[${i}] * p.mask_key_stride);
  #end
    }
#end
    let raised = max(peak, max(max(scores.x, scores.y), max(scores.z, scores.w)));
    let kept = exp_below(vec4(peak), raised).x;
    // The floor in `exp_below` would hide a NaN.
    let is_nan = (bitcast<vec4u>(scores) & vec4(0x7fffffffu)) > vec4(0x7f800000u);
    let weights = select(vec4f(), select(exp_below(scores, raised), scores, is_nan), wanted == chosen);
    peak = raised;
    total = total * kept + weights.x + weights.y + weights.z + weights.w;
    let rows = values_at + chosen * (p.value.w / 4u);
#for q value_quads
    sum${q} *= kept;
  #for i 4
    sum${q} = fma(vec4(weights[${i}]), value[rows[${i}] + ${q}u], sum${q});
  #end
#end
  }

  lane_peaks[thread] = vec2(peak, total);
  workgroupBarrier();
  var highest = LOWEST;
  for (var lane = row_lane; lane < THREADS; lane += p.row_lanes) {
    highest = max(highest, lane_peaks[lane].x);
  }
  total = 0.0;
  for (var lane = row_lane; lane < THREADS; lane += p.row_lanes) {
    total += lane_peaks[lane].y * exp_below(vec4(lane_peaks[lane].x), highest).x;
  }
  let share = exp_below(vec4(peak), highest).x / total;

  // Four quads at a time: every thread offers its part, and then each adds up one quad of a row.
  let result_row = first_row + thread / 4u;
  for (var done = 0u; done < ${value_quads}u; done += 4u) {
#for q value_quads
    if done == ${q}u / 4u * 4u {
      lane_sums[${q}u % 4u * THREADS + thread] = sum${q} * share;
    }
#end
    workgroupBarrier();
    let quad = done + thread % 4u;
    if thread / 4u < p.row_lanes && result_row < p.queries && quad < ${value_quads}u {
      var result = vec4f();
      for (var lane = thread / 4u; lane < THREADS; lane += p.row_lanes) {
        result += lane_sums[thread % 4u * THREADS + lane];
      }
      output[((batch * p.queries + result_row) * p.heads + head) * ${value_quads}u + quad] = result;
    }
    workgroupBarrier();
  }
}
