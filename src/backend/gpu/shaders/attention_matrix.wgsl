// Attention and its gradients on matrix units; see work::Attention in runtime/launch.h. A workgroup
// keeps its own rows as fragments, and goes through the other side's rows a tile at a time:
//
//   1. The subgroups multiply them into scores.
//   2. The threads turn those into weights. Each has the same quad of a few rows.
//   3. The subgroups add the weighted rows to their sums.
//
// For the scores' gradients, the slopes then go through the same steps and the same memory.
//
//   gives                   own rows   weight                  sums
//   the result              queries    softmax                 values
//   the query's gradient    queries    the score's gradient    keys
//   the key's gradient      keys       the score's gradient    queries
//   the value's gradient    keys       softmax                 the result's gradients
//
// Side 0 is the queries and keys, and side 1 the values and the result's gradients. Sum 0 is
// weighted by the scores' gradients, and sum 1 by the softmax.
//
// Rescaling a fragment's rows costs a trip through memory. So a query keeps its peak until a score
// is well above it, which after the first tile is rare. The query's gradient leaves what the keys'
// passes need to know about it in `row_stats`.

#include matrices
#include attention_total
#include dropout
#include softmax_terms

const ROWS = SUBGROUPS * ${row_fragments}u * SIDE;
const TILE = ${tile}u;
const QUADS = TILE / 4u;
const ROWS_APART = THREADS / QUADS;

// Scores are kept at a quarter of their size. That leaves room below any finite mask for a peak to
// start at, and below that for the score of a hidden key.
#if masked
const FIRST_PEAK = -1.2e38;
const HIDDEN = -1.7e38;
#else
const FIRST_PEAK = -1e29;
const HIDDEN = -1e30;
#end
// How far a score may pass the peak. Weights then stay below 55.
const HEADROOM = 1.0;

#for s 2
const WORDS${s} = ${feature_fragments${s}}u * SIDE_WORDS;
const PITCH${s} = WORDS${s} + 1u;
#end
const SCORE_PITCH = QUADS + 1u;
const FACTOR_PITCH = TILE / 8u + 1u;
const OTHER0 = 0u;
const OTHER1 = TILE * PITCH0;
const FACTORS = OTHER1 + TILE * PITCH1;

// Where the last tile ends in which a score was too high for its peak, and the last that the mask
// did not wholly hide.
var<workgroup> outgrown: u32;
var<workgroup> visible: u32;

// Rows past the last repeat it, and features past the last are 0.
#for s 2
fn own_word${s}(place: vec4u, item: u32) -> Word {
  let row = min(place.w + item / WORDS${s}, p.rows - 1u);
  let word = item % WORDS${s};
  let value = ${own${s}}[dot(p.${own${s}}, vec4(place.xyz, row)) / 8u + min(word, ${feature_words${s}}u - 1u)];
  return select(Word(), value, word < ${feature_words${s}}u);
}

fn other_word${s}(place: vec4u, item: u32) -> Word {
  let row = min(place.w + item / WORDS${s}, p.others - 1u);
  let word = item % WORDS${s};
  let value = ${other${s}}[dot(p.${other${s}}, vec4(place.xyz, row)) / 8u + min(word, ${feature_words${s}}u - 1u)];
  return select(Word(), value, word < ${feature_words${s}}u);
}
#end

// Four of the mask's values for one row. Along the keys they are often one quad.
fn mask_quad(place: vec4u, row: u32, others: vec4u) -> vec4f {
#if masked
  let start = dot(p.extra, vec4(place.xyz, 0u));
  #if by_key
  let at = start + row * p.mask_key_stride + min(others, vec4(p.others - 1u)) * p.extra.w;
  #else
  let at = start + row * p.extra.w + min(others, vec4(p.others - 1u)) * p.mask_key_stride;
  #end
  #if mask_in_quads
  return extra[at.x / 4u];
  #else
  return vec4(load_extra(at.x), load_extra(at.y), load_extra(at.z), load_extra(at.w));
  #end
#else
  return vec4f();
#end
}

fn quartered(mask: vec4f) -> vec4f {
  return select(mask * 0.25, vec4(HIDDEN), bitcast<vec4u>(mask) == vec4(0xff800000u));
}

fn weights_of(scores: vec4f, peaks: vec4f) -> vec4f {
#if masked
  let gaps = scores - peaks;
  return exp2(select(gaps, vec4(-100.0), gaps < vec4(-100.0)) * 5.77078016);
#else
  return exp2((scores - peaks) * 5.77078016);
#end
}

fn highest_of(values: vec4f) -> f32 {
  return max(max(values.x, values.y), max(values.z, values.w));
}

fn total_of(values: vec4f) -> f32 {
  return values.x + values.y + values.z + values.w;
}

// These combine what each of a row's threads has left at the start of its quad.
fn row_highest(line: u32) -> f32 {
  var highest = HIDDEN;
  for (var quad = 0u; quad < QUADS; quad++) {
    highest = max(highest, sum_slab[line * SCORE_PITCH + quad].x);
  }
  return highest;
}

fn row_total(line: u32) -> f32 {
  var total = 0.0;
  for (var quad = 0u; quad < QUADS; quad++) {
    total += sum_slab[line * SCORE_PITCH + quad].x;
  }
  return total;
}

fn put_scores(fragment: SumFragment, line: u32, across: u32) {
  put_fragment(fragment, line * SCORE_PITCH + across * SIDE_QUADS, SCORE_PITCH);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32, @builtin(subgroup_id) subgroup: u32) {
  // The rows with the most work start first.
  let heads = p.batches * p.heads;
  let index = p.first_group + group.x;
#if by_key
  let first_row = index / heads * ROWS;
  let start = (max(first_row, p.causal_offset) - p.causal_offset) / TILE * TILE;
  let end = p.others;
#else
  let first_row = (groups_for(p.rows, ROWS) - 1u - index / heads) * ROWS;
  let start = 0u;
  let end = min(p.others, first_row + ROWS + p.causal_offset);
#end
  // With an array's offset and its strides along batch, head and position, these locate a row.
  let place = vec4(1u, index % heads / p.heads, index % p.heads, first_row);
  let other_head = vec3(place.xy, place.z / p.group);
  let multiplies = ${all_multiply}u != 0u || subgroup < SUBGROUPS;
  let first_own = subgroup * ${row_fragments}u * SIDE;
  let quad = thread % QUADS;
#for i lines
  let line${i} = thread / QUADS + ${i}u * ROWS_APART;
  let row${i} = min(first_row + line${i}, p.rows - 1u);
  let cell${i} = line${i} * SCORE_PITCH + quad;
  let factor_cell${i} = 2u * (FACTORS + line${i} * FACTOR_PITCH) + quad;
#end

#for s scored_sides
  for (var item = thread; item < ROWS * WORDS${s}; item += THREADS) {
    put_word(item / WORDS${s} * PITCH${s} + item % WORDS${s}, own_word${s}(place, item));
  }
  workgroupBarrier();
  #for r row_fragments
    #for f feature_fragments${s}
  let own${s}_${r}_${f} = coopLoadT<LeftFragment>(&slab[2u * ((first_own % ROWS + ${r}u * SIDE) * PITCH${s} + ${f}u * SIDE_WORDS)], 2u * PITCH${s});
    #end
  #end
  if thread == 0u {
    outgrown = 0u;
    visible = 0u;
  }
  workgroupBarrier();
#end
#for s 2
  #if sums${s}
    #for r row_fragments
      #for f feature_fragments${s}
  var sum${s}_${r}_${f} = SumFragment();
      #end
    #end
  #end
#end

#if !by_key
  #if sums0
    #for i lines
  {
    var part = vec4f();
    for (var word = quad; word < ${feature_words1}u; word += QUADS) {
      let given = cotangent[dot(p.cotangent, vec4(place.xyz, row${i})) / 8u + word];
      let made = result[dot(p.result, vec4(place.xyz, row${i})) / 8u + word];
      part += vec4f(bitcast<vec4h>(given.xy)) * vec4f(bitcast<vec4h>(made.xy))
          + vec4f(bitcast<vec4h>(given.zw)) * vec4f(bitcast<vec4h>(made.zw));
    }
    sum_slab[cell${i}].x = total_of(part);
  }
    #end
  workgroupBarrier();
  #end
  #for i lines
  var peak${i} = FIRST_PEAK;
  var total${i} = 0.0;
  var seeds${i} = vec4f();
    #if drops
  seeds${i} = vec4(load_extra(dot(p.extra, vec4(place.xyz, row${i}))));
    #end
    #if sums0
  let expected${i} = row_total(line${i});
    #end
  #end
#end

#if prefetches
  #for s 2
    #for i loads${s}
  var fetched${s}_${i} = other_word${s}(vec4(other_head, start), thread + ${i}u * THREADS);
    #end
  #end
#end
#for i mask_lines
  var next_mask${i} = mask_quad(place, row${i}, start + quad * 4u + vec4(0u, 1u, 2u, 3u));
#end
  for (var tile = start; tile < end; tile += TILE) {
    let others = tile + quad * 4u + vec4(0u, 1u, 2u, 3u);
#for s 2
  #for i loads${s}
    {
      let item = thread + ${i}u * THREADS;
    #if !prefetches
      let fetched${s}_${i} = other_word${s}(vec4(other_head, tile), item);
    #end
      if ${next_i}u * THREADS <= TILE * WORDS${s} || item < TILE * WORDS${s} {
        put_word(OTHER${s} + item / WORDS${s} * PITCH${s} + item % WORDS${s}, fetched${s}_${i});
      }
    #if prefetches
      fetched${s}_${i} = other_word${s}(vec4(other_head, tile + TILE), item);
    #end
    }
  #end
#end
#for i lines
  #if has_mask${i}
    let mask${i} = quartered(next_mask${i});
    next_mask${i} = mask_quad(place, row${i}, others + TILE);
  #else
    let mask${i} = mask0;
  #end
#end
#if by_key
    // Each query's peak, inverse total, expected slope and seed.
    let stats_at = index % heads * p.others + min(others, vec4(p.others - 1u));
    let facts = transpose(mat4x4f(row_stats[stats_at.x], row_stats[stats_at.y], row_stats[stats_at.z], row_stats[stats_at.w]));
#end
#if skips
    // No product of f16 values can lift a score from so far below its peak.
    var hidden = true;
  #for i lines
    hidden &= all(mask${i} < vec4(peak${i} - 1e20));
  #end
    if !hidden {
      visible = tile + TILE;
    }
    workgroupBarrier();
    if visible != tile + TILE {
      workgroupBarrier();
      continue;
    }
#else
    workgroupBarrier();
#end

    if multiplies {
#for t tile_fragments
      {
  #for r row_fragments
        var products${r} = SumFragment();
  #end
  #for f feature_fragments0
        let other${f} = coopLoad<RightFragment>(&slab[2u * (OTHER0 + ${t}u * SIDE * PITCH0 + ${f}u * SIDE_WORDS)], 2u * PITCH0);
    #for r row_fragments
        products${r} = coopMultiplyAdd(own0_${r}_${f}, other${f}, products${r});
    #end
  #end
  #for r row_fragments
        put_scores(products${r}, first_own + ${r}u * SIDE, ${t}u);
  #end
      }
#end
    }
    workgroupBarrier();
#for i lines
    var scores${i} = sum_slab[cell${i}] * (0.25 * p.scale) + mask${i};
#end
#if by_key
    if tile + TILE > p.others || first_row + ROWS > tile + p.causal_offset + 1u {
  #for i lines
      scores${i} = select(vec4(HIDDEN), scores${i}, (others < vec4(p.others)) & (vec4(row${i}) <= others + p.causal_offset));
  #end
    }
  #for i lines
    let weights${i} = weights_of(scores${i}, facts[0]) * facts[1];
    let kept${i} = kept_share(facts[3], vec4(row${i}));
    let expected${i} = facts[2];
    #if sums1
    slab[factor_cell${i}] = vec4h(weights${i} * kept${i});
    #end
  #end
    workgroupBarrier();
#else
    if tile + TILE > min(p.others, first_row + p.causal_offset + 1u) {
  #for i lines
      scores${i} = select(vec4(HIDDEN), scores${i}, others < vec4(min(p.others, row${i} + p.causal_offset + 1u)));
  #end
    }
  #for i lines
    let kept${i} = kept_share(seeds${i}, others);
    var weights${i}: vec4f;
  #end
    // The weights are found again if a peak has to rise.
    for (var rises = tile == start;; rises = true) {
      if rises {
  #for i lines
        sum_slab[cell${i}].x = highest_of(scores${i});
  #end
        workgroupBarrier();
  #for i lines
        let raised${i} = max(peak${i}, row_highest(line${i}));
        let factor${i} = weights_of(vec4(peak${i}), vec4(raised${i})).x;
        peak${i} = raised${i};
        total${i} *= factor${i};
  #end
        if tile > start {
  #for s 2
    #if sums${s}
      #for c chunks${s}
          workgroupBarrier();
          if multiplies {
        #for r row_fragments
          #for f chunk${s}_${c}
            put_scores(sum${s}_${r}_${fragment${c}_${f}}, first_own + ${r}u * SIDE, ${f}u);
          #end
        #end
          }
          workgroupBarrier();
        #for i lines
          sum_slab[cell${i}] *= factor${i};
        #end
          workgroupBarrier();
          if multiplies {
        #for r row_fragments
          #for f chunk${s}_${c}
            sum${s}_${r}_${fragment${c}_${f}} = coopLoadT<SumFragment>(&sum_slab[(first_own + ${r}u * SIDE) * SCORE_PITCH + ${f}u * SIDE_QUADS], SCORE_PITCH);
          #end
        #end
          }
      #end
    #end
  #end
        }
      }
      var excess = HIDDEN;
  #for i lines
      excess = max(excess, highest_of(scores${i}) - peak${i});
      weights${i} = weights_of(scores${i}, vec4(peak${i}));
    #if sums1
      slab[factor_cell${i}] = vec4h(weights${i} * kept${i});
    #end
  #end
      if excess > HEADROOM {
        outgrown = tile + TILE;
      }
      workgroupBarrier();
      if rises || outgrown != tile + TILE {
        break;
      }
    }
  #for i lines
    total${i} += total_of(weights${i});
  #end
#end

#for s 2
  #if sums${back_s}
    #if slopes${back_s}
    if multiplies {
      #for t tile_fragments
      {
        #for r row_fragments
        var products${r} = SumFragment();
        #end
        #for f feature_fragments1
        let other${f} = coopLoad<RightFragment>(&slab[2u * (OTHER1 + ${t}u * SIDE * PITCH1 + ${f}u * SIDE_WORDS)], 2u * PITCH1);
          #for r row_fragments
        products${r} = coopMultiplyAdd(own1_${r}_${f}, other${f}, products${r});
          #end
        #end
        #for r row_fragments
        put_scores(products${r}, first_own + ${r}u * SIDE, ${t}u);
        #end
      }
      #end
    }
    workgroupBarrier();
      #for i lines
    slab[factor_cell${i}] = narrowed(weights${i} * (sum_slab[cell${i}] * kept${i} - expected${i}));
      #end
    workgroupBarrier();
    #end
    if multiplies {
    #for t tile_fragments
      {
      #for r row_fragments
        let factors${r} = coopLoadT<LeftFragment>(&slab[2u * (FACTORS + (first_own + ${r}u * SIDE) * FACTOR_PITCH + ${t}u * SIDE_WORDS)], 2u * FACTOR_PITCH);
      #end
      #for f feature_fragments${back_s}
        let other${f} = coopLoadT<RightFragment>(&slab[2u * (OTHER${back_s} + ${t}u * SIDE * PITCH${back_s} + ${f}u * SIDE_WORDS)], 2u * PITCH${back_s});
        #for r row_fragments
        sum${back_s}_${r}_${f} = coopMultiplyAdd(factors${r}, other${f}, sum${back_s}_${r}_${f});
        #end
      #end
      }
    #end
    }
  #end
#end
    workgroupBarrier();
  }

#if by_key
  #for i lines
  let share${i} = 1.0;
  let zeros${i} = false;
  #end
#else
  #for i lines
  sum_slab[cell${i}].x = total${i};
  #end
  workgroupBarrier();
  #for i lines
  total${i} = row_total(line${i});
  let share${i} = inverse_total(total${i});
  let zeros${i} = gives_zeros(total${i});
    #if sums0
  if quad == 0u && first_row + line${i} < p.rows {
    row_stats[index % heads * p.rows + row${i}] = vec4(peak${i}, share${i}, expected${i}, seeds${i}.x);
  }
    #end
  #end
#end

#for s 2
  #if sums${s}
    #for c chunks${s}
  workgroupBarrier();
  if multiplies {
      #for r row_fragments
        #for f chunk${s}_${c}
    put_scores(sum${s}_${r}_${fragment${c}_${f}}, first_own + ${r}u * SIDE, ${f}u);
        #end
      #end
  }
  workgroupBarrier();
      #for i lines
  if first_row + line${i} < p.rows && ${c}u * TILE + quad * 4u < ${feature_words${s}}u * 8u {
    let values = select(sum_slab[cell${i}] * (share${i} * vec2(p.scale, 1.0)[${s}]), vec4f(), zeros${i});
    let position = (place.y * p.rows + row${i}) * p.heads + place.z;
    store_output(p.output_offset${s} + position * ${feature_words${s}}u * 8u + ${c}u * TILE + quad * 4u, array(values.x, values.y, values.z, values.w));
  }
      #end
    #end
  #end
#end
}
