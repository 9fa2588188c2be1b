// Attention and its gradients; see work::Attention in runtime/launch.h. A thread holds its own row, and
// a weighted sum, in registers, and goes through a share of the other side's rows four at a time.
// Neighbouring threads have different rows and read the same other one. Where a workgroup has many
// rows, it stages the others a tile at a time. The threads of one row merge their sums at the end.
//
//   gives                   own row   weight                  sums
//   the result              query     softmax                 values
//   the query's gradient    query     the score's gradient    keys
//   the key's gradient      key       the score's gradient    queries
//   the value's gradient    key       softmax                 the result's gradients
//
// A query rescales its sum as the largest score rises. Its gradient's pass leaves what the keys'
// passes need to know about it in `row_stats`.

#include attention_total
#include dropout
#include softmax_terms

const THREADS = 128u;

var<workgroup> lane_peaks: array<vec2f, THREADS>;
// The tile's rows of both arrays; and at the end, the threads' sums.
var<workgroup> slab: array<vec4f, ${slab_quads}>;
#if staged
const TILE = ${tile}u;
const SECOND = TILE * ${key_quads}u;
#else
const TILE = 1u << 30u;
#end

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  // The rows with the most work start first.
  let heads = p.batches * p.heads;
  let index = p.first_group + group.x;
#if by_key
  let first_row = index / heads * p.row_lanes;
#else
  let first_row = (groups_for(p.rows, p.row_lanes) - 1u - index / heads) * p.row_lanes;
#end
  let batch = index % heads / p.heads;
  let head = index % p.heads;
  let row_lane = thread % p.row_lanes;
  let row = min(first_row + row_lane, p.rows - 1u);
  let lanes = min(THREADS, groups_for(p.others, 4u) * p.row_lanes);

  // With an array's offset and its strides along batch, head and position, these locate a row.
  let own_place = vec4(1u, batch, head, row);
  let place = vec4(1u, batch, head, 0u);
  let other_place = vec4(1u, batch, head / p.group, 0u);
#for q key_quads
  let own${q} = ${own}[dot(p.${own}, own_place) / 4u + ${q}u] * p.scale;
#end
#if slopes
  var expected = 0.0;
  #for q value_quads
  let second${q} = ${own_second}[dot(p.${own_second}, own_place) / 4u + ${q}u];
    #if !by_key
  expected += dot(second${q}, result[dot(p.result, own_place) / 4u + ${q}u]);
    #end
  #end
#end
#for q sum_quads
  var sum${q} = vec4f();
#end

#if by_key
  // Whole warps start at the same query, so that they read the same rows.
  let start = max(row / 32u * 32u, p.causal_offset) - p.causal_offset;
  let end = p.others;
  let group_start = (max(first_row, p.causal_offset) - p.causal_offset) / 4u * 4u;
  let group_end = p.others;
#else
  let start = 0u;
  let end = min(p.others, row + p.causal_offset + 1u);
  let group_start = 0u;
  let group_end = min(p.others, first_row + p.row_lanes + p.causal_offset);
  var peak = LOWEST;
  var total = 0.0;
  var seeds = vec4f();
  #if drops
  seeds = vec4(load_extra(dot(p.extra, own_place)));
  #end
#end

  for (var tile = group_start; tile < group_end; tile += TILE) {
#if staged
    workgroupBarrier();
  #for i loads
    let item${i} = thread + ${i}u * THREADS;
    let other${i} = ${other}[(dot(p.${other}, other_place) + min(tile + item${i} / ${key_quads}u, p.others - 1u) * p.${other}.w) / 4u + item${i} % ${key_quads}u];
    let other_second${i} = ${other_second}[(dot(p.${other_second}, other_place) + min(tile + item${i} / ${value_quads}u, p.others - 1u) * p.${other_second}.w) / 4u + item${i} % ${value_quads}u];
  #end
  #for i loads
    if item${i} < SECOND {
      slab[item${i}] = other${i};
    }
    if item${i} < TILE * ${value_quads}u {
      slab[SECOND + item${i}] = other_second${i};
    }
  #end
    workgroupBarrier();
#end
    for (var first = tile + thread / p.row_lanes * 4u; first < min(end, tile + TILE); first += THREADS / p.row_lanes * 4u) {
      if first + 4u <= start {
        continue;
      }
      let wanted = first + vec4(0u, 1u, 2u, 3u);
      let chosen = min(wanted, vec4(p.others - 1u));
#if by_key
      let queries = chosen;
      let keys = vec4(row);
#else
      let queries = vec4(row);
      let keys = chosen;
#end
      let seen = (wanted == chosen) & (keys <= queries + p.causal_offset);
#if staged
      let other_rows = (wanted - tile) * ${key_quads}u;
      let other_second_rows = (wanted - tile) * ${value_quads}u + SECOND;
#else
      let other_rows = (dot(p.${other}, other_place) + chosen * p.${other}.w) / 4u;
      let other_second_rows = (dot(p.${other_second}, other_place) + chosen * p.${other_second}.w) / 4u;
#end
      var scores = vec4f();
      var slopes = vec4f();
#for i 4
      {
        var products = vec4f();
  #for q key_quads
        products = fma(own${q}, ${other_from}[other_rows[${i}] + ${q}u], products);
  #end
        scores[${i}] = products.x + products.y + products.z + products.w;
  #if masked
        scores[${i}] = masked_score(scores[${i}], load_extra(dot(p.extra, place) + queries[${i}] * p.extra.w + keys[${i}] * p.mask_key_stride));
  #end
      }
  #if slopes
      {
        var products = vec4f();
    #for q value_quads
        products = fma(second${q}, ${other_second_from}[other_second_rows[${i}] + ${q}u], products);
    #end
        slopes[${i}] = products.x + products.y + products.z + products.w;
      }
  #end
#end
      scores = select(vec4(LOWEST), scores, seen);

#if by_key
      let stats_at = index % heads * p.others + chosen;
      let facts = transpose(mat4x4f(row_stats[stats_at.x], row_stats[stats_at.y], row_stats[stats_at.z], row_stats[stats_at.w]));
      let seeds = facts[3];
      let expected_slopes = facts[2];
      var weights = select(vec4f(), score_weights(scores, facts[0]) * facts[1], seen);
#else
      var raised = peak;
  #for i 4
    #if masked
      raised = max(raised, finite_score(scores[${i}]));
    #else
      raised = max(raised, scores[${i}]);
    #end
  #end
      let kept = exp_below(peak, raised);
      var weights = select(vec4f(), score_weights(scores, vec4(raised)), seen);
      peak = raised;
      total = total * kept + weights.x + weights.y + weights.z + weights.w;
  #if slopes
      let expected_slopes = vec4(expected);
  #end
#end
#if slopes
      weights *= (slopes * kept_share(seeds, keys) - expected_slopes) * p.scale;
#else
      weights *= kept_share(seeds, keys);
#end

      // The zero keeps the compiler from holding rows that it read for the scores.
      let rows = ${summed}_rows + p.zero;
#for q sum_quads
  #if !by_key
      sum${q} *= kept;
  #end
  #for i 4
      sum${q} = fma(vec4(weights[${i}]), ${${summed}_from}[rows[${i}] + ${q}u], sum${q});
  #end
#end
    }
  }
  workgroupBarrier();

#if by_key
  let share = 1.0;
  let zeros = false;
#else
  lane_peaks[thread] = vec2(peak, total);
  workgroupBarrier();
  var highest = LOWEST;
  for (var lane = row_lane; lane < lanes; lane += p.row_lanes) {
    highest = max(highest, lane_peaks[lane].x);
  }
  total = 0.0;
  for (var lane = row_lane; lane < lanes; lane += p.row_lanes) {
    total += lane_peaks[lane].y * exp_below(lane_peaks[lane].x, highest);
  }
  let share = exp_below(peak, highest) * inverse_total(total);
  let zeros = gives_zeros(total);
  #if slopes
  if first_row + thread < p.rows && thread < p.row_lanes {
    row_stats[index % heads * p.rows + row] = vec4(highest, inverse_total(total), expected, seeds.x);
  }
  #end
#end

  // Four quads at a time: every thread offers its part, and then each adds up quads of a row.
  for (var done = 0u; done < ${sum_quads}u; done += 4u) {
#for q sum_quads
    if done == ${q}u / 4u * 4u {
      slab[${q}u % 4u * THREADS + thread] = select(sum${q} * share, vec4f(), zeros);
    }
#end
    workgroupBarrier();
    let quad = done + thread % 4u;
    for (var at = thread / 4u; at < min(p.row_lanes, p.rows - first_row); at += THREADS / 4u) {
      var merged = vec4f();
      for (var lane = at; lane < lanes; lane += p.row_lanes) {
        merged += slab[thread % 4u * THREADS + lane];
      }
      if quad < ${sum_quads}u {
        let line = (batch * p.rows + first_row + at) * p.heads + head;
        output[p.output_offset / 4u + line * ${sum_quads}u + quad] = merged;
      }
    }
    workgroupBarrier();
  }
}
