// Attention over a paged cache, split over the keys. A workgroup takes 128 keys of one head, and up
// to four of the queries that share them, which are the four parts of each vector here. First a
// thread scores a key, and then the threads spread over those keys and the quads of their values.
//
// For each query and part it leaves the weighted values, and then a quad that starts with the
// highest score and the weights' total. cache_join.wgsl finishes.

#include cached_rows
#include softmax_terms

const THREADS = 128u;
const SPAN = min(QUADS, THREADS);
const LANES = THREADS / SPAN;

// Some features of the queries, and later the keys' weights.
var<workgroup> staged: array<vec4f, THREADS>;
var<workgroup> key_places: array<u32, THREADS>;
var<workgroup> lane_sums: array<mat4x4f, THREADS>;
var<workgroup> row_end: u32;

// The sum or the maximum of all the threads' values. Two rounds need fewer barriers than a tree.
fn across_threads(thread: u32, own: vec4f, largest: bool) -> vec4f {
  lane_sums[thread][0] = own;
  workgroupBarrier();
  var value = own;
  if thread < 8u {
    for (var other = thread + 8u; other < THREADS; other += 8u) {
      value = select(value + lane_sums[other][0], max(value, lane_sums[other][0]), largest);
    }
    lane_sums[thread][1] = value;
  }
  workgroupBarrier();
  value = lane_sums[0][1];
  for (var other = 1u; other < 8u; other++) {
    value = select(value + lane_sums[other][1], max(value, lane_sums[other][1]), largest);
  }
  return value;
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
  let part = rest % p.parts;
  let row = rest / p.parts;

  if thread == 0u {
    row_end = place_of(row, 1u) + 1u;
  }
  let end = workgroupUniformLoad(&row_end);
  let first = end - min(end, p.window) + part * THREADS;
  if first >= end {
    return;
  }
  let count = min(end - first, THREADS);
  let position = first + min(thread, count - 1u);
  let key = key_at(place_of(row, 2u + position / PAGE_SLOTS), head, position % PAGE_SLOTS);
  key_places[thread] = key;

  // Queries past the last repeat it.
  let queries = head * sharing + min(first_query + vec4(0u, 1u, 2u, 3u), vec4(sharing - 1u));
  var scores = vec4f();
  var squares = vec4f();
  for (var start = 0u; start < QUADS; start += THREADS / 4u) {
    var features = vec4f();
#for q 4
    features[${q}] = placed_feature(row, head_at(row, queries[${q}]), 4u * start + thread);
  #if normed
    let plain${q} = plain_feature(head_at(row, queries[${q}]), 4u * start + thread);
    squares[${q}] += plain${q} * plain${q};
  #end
#end
    staged[thread] = features;
    workgroupBarrier();
    for (var quad = 0u; quad < min(QUADS - start, THREADS / 4u); quad += 4u) {
#for i 4
      let stored${i} = vec4f(cache[key + start + quad + ${i}u]);
#end
#for i 4
      let at${i} = 4u * (quad + ${i}u);
      scores += mat4x4f(staged[at${i}], staged[at${i} + 1u], staged[at${i} + 2u], staged[at${i} + 3u]) * stored${i};
#end
    }
    workgroupBarrier();
  }
#if normed
  scores *= norm_factors(across_threads(thread, squares, false));
#end
  scores *= p.scale;

  let peaks = across_threads(thread, scores, true);
  let weights = select(vec4f(), score_weights(scores, peaks), thread < count);
  staged[thread] = weights;
  let totals = across_threads(thread, weights, false);

  let results = ((row * p.heads + queries) * p.parts + part) * (QUADS + 1u);
  let own_queries = min(sharing - first_query, 4u);
  let lane = thread / SPAN;
  for (var start = 0u; start < QUADS; start += SPAN) {
    let quad = start + thread % SPAN;
    var sums = mat4x4f();
    if lane < LANES && quad < QUADS {
      for (var at = lane; at < count; at += 4u * LANES) {
#for i 4
        let at${i} = min(at + ${i}u * LANES, count - 1u);
        let value${i} = vec4f(cache[key_places[at${i}] + value_offset() + quad]);
#end
#for i 4
        let weight${i} = select(vec4f(), staged[at${i}], at + ${i}u * LANES < count);
        sums += mat4x4f(value${i} * weight${i}.x, value${i} * weight${i}.y, value${i} * weight${i}.z, value${i} * weight${i}.w);
#end
      }
    }
    workgroupBarrier();
    lane_sums[thread] = sums;
    workgroupBarrier();
    for (var item = thread; item < own_queries * SPAN; item += THREADS) {
      var sum = vec4f();
      for (var other = 0u; other < LANES; other++) {
        sum += lane_sums[other * SPAN + item % SPAN][item / SPAN];
      }
      if start + item % SPAN < QUADS {
        output[results[item / SPAN] + start + item % SPAN] = sum;
      }
    }
  }
  if thread < own_queries {
    output[results[thread] + QUADS] = vec4(peaks[thread], totals[thread], 0.0, 0.0);
  }
}
