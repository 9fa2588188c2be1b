// Attention over a paged cache, split over the keys. A workgroup takes a part of one head's keys, and
// up to four of the queries that share them, which are the four parts of each vector here. Four
// threads score each key, and then the threads spread over the keys and the quads of their values.
// The workgroups that have the row's own key first write it.
//
// It is bound by waiting for memory, so every key and value is asked for before any is used. A head
// of over SPAN quads takes several rounds.
//
// For each query and part it leaves the weighted values, and then a quad that starts with the
// highest score and the weights' total. cache_join.wgsl finishes. With only one part, it leaves the
// results instead.

#include cached_rows
#include softmax_terms

const THREADS = ${threads}u;
const KEYS = THREADS / 4u;
const SPAN = ${span}u;
const LANES = THREADS / SPAN;

// Some features of the queries, and later the keys' weights.
var<workgroup> staged: array<vec4f, max(4u * SPAN, KEYS)>;
var<workgroup> lane_sums: array<vec4f, 2u * THREADS>;
var<workgroup> lane_totals: array<vec4f, LANES>;
var<workgroup> row_end: u32;

// The sum or the maximum of the first KEYS threads' values. Two rounds need fewer barriers than a tree.
fn across_keys(thread: u32, own: vec4f, largest: bool) -> vec4f {
  if thread < KEYS {
    lane_sums[THREADS + thread] = own;
  }
  workgroupBarrier();
  var value = own;
  if thread < 8u {
    for (var other = 8u; other < KEYS; other += 8u) {
      let given = lane_sums[THREADS + thread + other];
      value = select(value + given, max(value, given), largest);
    }
    lane_sums[THREADS + KEYS + thread] = value;
  }
  workgroupBarrier();
  value = lane_sums[THREADS + KEYS];
  for (var other = 1u; other < 8u; other++) {
    let given = lane_sums[THREADS + KEYS + other];
    value = select(value + given, max(value, given), largest);
  }
  return value;
}

fn key_of(row: u32, head: u32, position: u32) -> u32 {
  return key_at(place_of(row, 2u + position / PAGE_SLOTS), head, position % PAGE_SLOTS);
}

// Adds up the lanes of one quad of a query. That is `own` of the workgroup's, and `of_pair` of the two
// whose sums are staged.
fn leave(query: u32, part: u32, quad: u32, of_pair: u32, peak: f32, own: u32) {
  var sum = vec4f();
  var total = 0.0;
  for (var lane = 0u; lane < LANES; lane++) {
    sum += lane_sums[of_pair * THREADS + lane * SPAN + quad % SPAN];
    total += lane_totals[lane][own];
  }
  var at = 4u * ((query * p.parts + part) * (QUADS + 1u) + quad);
  if p.parts == 1u {
    at = query * FEATURES + 4u * quad;
    sum /= total;
  } else if quad == 0u {
    put_output(at + 4u * QUADS, peak);
    put_output(at + 4u * QUADS + 1u, total);
  }
#for i 4
  if p.parts > 1u || 4u * quad + ${i}u < FEATURES {
    put_output(at + ${i}u, sum[${i}]);
  }
#end
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let sharing = p.heads / p.kv_heads;
  let fours = groups_for(sharing, 4u);
  var rest = p.first_group + group.x;
  let first_query = rest % fours * 4u;
  rest /= fours;
  let head = rest % p.kv_heads;
  rest /= p.kv_heads;
  let row = rest % p.rows;
  let part = rest / p.rows;

  if thread == 0u {
    row_end = place_of(row, 1u) + 1u;
  }
  let end = workgroupUniformLoad(&row_end);
  let first = end - min(end, p.window) + part * KEYS;
  if first >= end {
    return;
  }
  if first + KEYS >= end {
    for (var quad = thread; quad < QUADS; quad += THREADS) {
      write_quad(row, head, quad);
    }
    storageBarrier();
  }
  let lane = thread / SPAN;
  let key = key_of(row, head, min(first + thread / 4u, end - 1u));
#for i lane_keys
  let value_at${i} = key_of(row, head, min(first + min(lane + ${i}u * LANES, KEYS - 1u), end - 1u)) + value_offset();
  var value${i} = cache[value_at${i} + thread % SPAN];
#end

  // Queries past the last repeat it.
  let queries = head * sharing + min(first_query + vec4(0u, 1u, 2u, 3u), vec4(sharing - 1u));
  var scores = vec4f();
  var squares = vec4f();
  for (var start = 0u; start < QUADS; start += SPAN) {
#for i key_quads
    let stored${i} = cache[key + min(start + 4u * ${i}u + thread % 4u, QUADS - 1u)];
#end
#for i query_rounds
    if thread < KEYS && thread + ${i}u * KEYS < 4u * SPAN {
      let feature = 4u * start + thread + ${i}u * KEYS;
      var features = vec4f();
  #for q 4
      features[${q}] = placed_feature(row, head_at(row, queries[${q}]), feature, true);
    #if normed
      let plain${q} = plain_feature(head_at(row, queries[${q}]), feature);
      squares[${q}] += plain${q} * plain${q};
    #end
  #end
      staged[thread + ${i}u * KEYS] = features;
    }
#end
    workgroupBarrier();
#for i key_quads
    let at${i} = 4u * (4u * ${i}u + thread % 4u);
    scores += mat4x4f(staged[at${i}], staged[at${i} + 1u], staged[at${i} + 2u], staged[at${i} + 3u]) * vec4f(stored${i});
#end
    lane_sums[thread] = scores;
    workgroupBarrier();
  }
  let own = thread % KEYS * 4u;
  scores = (lane_sums[own] + lane_sums[own + 1u] + lane_sums[own + 2u] + lane_sums[own + 3u]) * p.scale;
#if normed
  scores *= norm_factors(across_keys(thread, squares, false));
#end
  let peaks = across_keys(thread, scores, true);
  if thread < KEYS {
    staged[thread] = select(vec4f(), score_weights(scores, peaks), first + thread < end);
  }
  workgroupBarrier();

  let own_queries = min(sharing - first_query, 4u);
  for (var start = 0u; start < QUADS; start += SPAN) {
    var sums = mat4x4f();
    var totals = vec4f();
#for i lane_keys
    if start > 0u {
      value${i} = cache[value_at${i} + min(start + thread % SPAN, QUADS - 1u)];
    }
#end
#for i lane_keys
    let weights${i} = select(vec4f(), staged[min(lane + ${i}u * LANES, KEYS - 1u)], lane + ${i}u * LANES < KEYS);
    totals += weights${i};
  #for q 4
    sums[${q}] += vec4f(value${i}) * weights${i}[${q}];
  #end
#end
    if thread % SPAN == 0u && lane < LANES {
      lane_totals[lane] = totals;
    }
    // Two queries at a time, so that several workgroups' memory fits in a core.
#for pair 2
    lane_sums[thread] = sums[2 * ${pair}];
    lane_sums[THREADS + thread] = sums[2 * ${pair} + 1];
    workgroupBarrier();
    if lane < 2u && 2u * ${pair}u + lane < own_queries && start + thread % SPAN < QUADS {
      let own = 2u * ${pair}u + lane;
      leave(row * p.heads + queries[own], part, start + thread % SPAN, lane, peaks[own], own);
    }
    workgroupBarrier();
#end
  }
}
