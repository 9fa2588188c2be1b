// Attention and its gradients on matrix units; see work::Attention in runtime/launch.h. A workgroup
// keeps its own rows as fragments, and goes through the other side's rows a tile at a time:
//
//   1. The subgroups multiply them into scores, and for a gradient, into slopes too.
//   2. Each thread turns a run of one row's scores into weights, and stores them as f16.
//   3. The subgroups add the weighted rows to their sums.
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
// The threads of one row, and the scores that each takes.
const LANES = ${lanes}u;
const RUN = TILE / LANES;
// How far a score may pass the peak. Weights then stay below 55.
const HEADROOM = 4.0;

#for s 2
const WORDS${s} = ${feature_fragments${s}}u * SIDE_WORDS;
const PITCH${s} = WORDS${s} + 1u;
#end
const SCORE_PITCH = TILE / 4u + 1u;
const OTHER0 = 0u;
const OTHER1 = TILE * PITCH0;
const FACTOR_PITCH = TILE / 8u + 1u;
const FACTORS0 = OTHER1 + TILE * PITCH1;
const FACTORS1 = FACTORS0 + ${sums0}u * ROWS * FACTOR_PITCH;
const SCORES0 = 0u;
const SCORES1 = ROWS * SCORE_PITCH;

var<workgroup> lane_values: array<f32, THREADS>;
var<workgroup> row_factors: array<f32, ROWS>;
#if by_key
// Each query's peak, inverse total, expected slope and seed.
var<workgroup> other_stats: array<f32, 4u * TILE>;
#else
// The end of the last tile in which a score was too high for its peak.
var<workgroup> outgrown: u32;
#end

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
  if p.mask_in_quads != 0u {
    return extra[(start + row * p.extra.w + min(others.x, p.others - 4u)) / 4u];
  }
  let at = start + row * p.extra.w + min(others, vec4(p.others - 1u)) * p.mask_key_stride;
  #end
  return vec4(load_extra(at.x), load_extra(at.y), load_extra(at.z), load_extra(at.w));
#else
  return vec4f();
#end
}

#if masked
const HIDDEN_BITS = 0xff800000u;

fn weights_of(scores: vec4f, peaks: vec4f) -> vec4f {
  return score_weights(scores, peaks);
}

fn highest_of(scores: vec4f) -> f32 {
  return max(max(finite_score(scores.x), finite_score(scores.y)), max(finite_score(scores.z), finite_score(scores.w)));
}
#else
// Sums of f16 products are far from f32's limits, and need none of that care.
const HIDDEN_BITS = 0xfe000000u;

fn weights_of(scores: vec4f, peaks: vec4f) -> vec4f {
  return exp2((scores - peaks) * 1.44269504);
}

fn highest_of(scores: vec4f) -> f32 {
  return max(max(scores.x, scores.y), max(scores.z, scores.w));
}
#end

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
  let weighs = ROWS * LANES == THREADS || thread < ROWS * LANES;
  let line = thread % ROWS;
  let first_of_run = thread / ROWS % LANES * RUN;
  let run_at = line * SCORE_PITCH + first_of_run / 4u;
  let row = min(first_row + line, p.rows - 1u);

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
  var peak = LOWEST;
  var total = 0.0;
  var seeds = vec4f();
  var expected = vec4f();
  if thread == 0u {
    outgrown = 0u;
  }
  #if drops
  seeds = vec4(load_extra(dot(p.extra, vec4(place.xyz, row))));
  #end
  #if sums0
  for (var word = 0u; word < ${feature_words1}u; word++) {
    let given = cotangent[dot(p.cotangent, vec4(place.xyz, row)) / 8u + word];
    let made = result[dot(p.result, vec4(place.xyz, row)) / 8u + word];
    expected += dot(vec4f(bitcast<vec4h>(given.xy)), vec4f(bitcast<vec4h>(made.xy)))
        + dot(vec4f(bitcast<vec4h>(given.zw)), vec4f(bitcast<vec4h>(made.zw)));
  }
  #end
#end

#for s 2
  #for i loads${s}
  var fetched${s}_${i} = other_word${s}(vec4(other_head, start), thread + ${i}u * THREADS);
  #end
#end
  for (var tile = start; tile < end; tile += TILE) {
#for s 2
  #for i loads${s}
    {
      let item = thread + ${i}u * THREADS;
      if ${next_i}u * THREADS <= TILE * WORDS${s} || item < TILE * WORDS${s} {
        put_word(OTHER${s} + item / WORDS${s} * PITCH${s} + item % WORDS${s}, fetched${s}_${i});
      }
    }
  #end
#end
#if by_key
    if thread < TILE {
      let facts = row_stats[index % heads * p.others + min(tile + thread, p.others - 1u)];
  #for i 4
      other_stats[${i}u * TILE + thread] = facts[${i}];
  #end
    }
#end
    workgroupBarrier();
    if tile + TILE < end {
#for s 2
  #for i loads${s}
      fetched${s}_${i} = other_word${s}(vec4(other_head, tile + TILE), thread + ${i}u * THREADS);
  #end
#end
    }

    if multiplies {
#for s scored_sides
  #for t tile_fragments
      {
    #for r row_fragments
        var products${r} = SumFragment();
    #end
    #for f feature_fragments${s}
        let other${f} = coopLoad<RightFragment>(&slab[2u * (OTHER${s} + ${t}u * SIDE * PITCH${s} + ${f}u * SIDE_WORDS)], 2u * PITCH${s});
      #for r row_fragments
        products${r} = coopMultiplyAdd(own${s}_${r}_${f}, other${f}, products${r});
      #end
    #end
    #for r row_fragments
        {
          // naga takes only named arguments here.
          let fragment = products${r};
          let to = &sum_slab[SCORES${s} + (first_own + ${r}u * SIDE) * SCORE_PITCH + ${t}u * SIDE_QUADS];
          let pitch = SCORE_PITCH;
          coopStoreT(fragment, to, pitch);
        }
    #end
      }
  #end
#end
    }
    workgroupBarrier();

#for q run_quads
    let others${q} = tile + first_of_run + ${q}u * 4u + vec4(0u, 1u, 2u, 3u);
    var scores${q} = sum_slab[SCORES0 + run_at + ${q}u] * p.scale;
  #if sums0
    let slopes${q} = sum_slab[SCORES1 + run_at + ${q}u];
  #end
  #if masked
    let mask${q} = mask_quad(place, row, others${q});
    #for i 4
    scores${q}[${i}] = masked_score(scores${q}[${i}], mask${q}[${i}]);
    #end
  #end
#end
#if by_key
    if tile + TILE > p.others || first_row + ROWS > tile + p.causal_offset + 1u {
#else
    if tile + TILE > min(p.others, first_row + p.causal_offset + 1u) {
#end
#for q run_quads
  #if by_key
      let seen${q} = (others${q} < vec4(p.others)) & (vec4(row) <= others${q} + p.causal_offset);
  #else
      let seen${q} = others${q} < vec4(min(p.others, row + p.causal_offset + 1u));
  #end
      scores${q} = select(vec4(from_bits(HIDDEN_BITS)), scores${q}, seen${q});
#end
    }

#if by_key
  #for q run_quads
    #for i 4
    let at${q}_${i} = ${i}u * TILE + first_of_run + ${q}u * 4u;
    let facts${q}_${i} = vec4(other_stats[at${q}_${i}], other_stats[at${q}_${i} + 1u], other_stats[at${q}_${i} + 2u], other_stats[at${q}_${i} + 3u]);
    #end
    let weights${q} = weights_of(scores${q}, facts${q}_0) * facts${q}_1;
    let kept${q} = kept_share(facts${q}_3, vec4(row));
    #if sums0
    let factors0_${q} = narrowed(weights${q} * (slopes${q} * kept${q} - facts${q}_2));
    #end
    let factors1_${q} = vec4h(weights${q} * kept${q});
  #end
#else
    var highest = LOWEST;
  #for q run_quads
    highest = max(highest, highest_of(scores${q}));
  #end
    if weighs && highest > peak + HEADROOM {
      outgrown = tile + TILE;
    }
    lane_values[thread] = highest;
    workgroupBarrier();
    if outgrown == tile + TILE {
      let before = peak;
  #for l lanes
      peak = max(peak, lane_values[${l}u * ROWS + line]);
  #end
      let factor = exp_below(before, peak);
      total *= factor;
      if tile > start {
  #for s 2
    #if sums${s}
      #for c chunks${s}
        if multiplies {
        #for r row_fragments
          #for f chunk${s}_${c}
          {
            let fragment = sum${s}_${r}_${fragment${c}_${f}};
            let to = &sum_slab[SCORES0 + (first_own + ${r}u * SIDE) * SCORE_PITCH + ${f}u * SIDE_QUADS];
            let pitch = SCORE_PITCH;
            coopStoreT(fragment, to, pitch);
          }
          #end
        #end
        }
        workgroupBarrier();
        for (var quad = 0u; weighs && quad < RUN / 4u; quad++) {
          sum_slab[SCORES0 + run_at + quad] *= factor;
        }
        workgroupBarrier();
        if multiplies {
        #for r row_fragments
          #for f chunk${s}_${c}
          sum${s}_${r}_${fragment${c}_${f}} = coopLoadT<SumFragment>(&sum_slab[SCORES0 + (first_own + ${r}u * SIDE) * SCORE_PITCH + ${f}u * SIDE_QUADS], SCORE_PITCH);
          #end
        #end
        }
        workgroupBarrier();
      #end
    #end
  #end
      }
    }
    var totals = vec4f();
  #for q run_quads
    let weights${q} = weights_of(scores${q}, vec4(peak));
    totals += weights${q};
    #if sums0
    let factors0_${q} = narrowed(weights${q} * (slopes${q} * kept_share(seeds, others${q}) - expected));
    #else
    let factors1_${q} = vec4h(weights${q} * kept_share(seeds, others${q}));
    #end
  #end
    total += totals.x + totals.y + totals.z + totals.w;
#end
    if weighs {
#for s 2
  #if sums${s}
    #for q run_quads
      slab[2u * (FACTORS${s} + line * FACTOR_PITCH + first_of_run / 8u) + ${q}u] = factors${s}_${q};
    #end
  #end
#end
    }
    workgroupBarrier();

    if multiplies {
#for s 2
  #if sums${s}
    #for t tile_fragments
      {
      #for r row_fragments
        let factors${r} = coopLoadT<LeftFragment>(&slab[2u * (FACTORS${s} + (first_own + ${r}u * SIDE) * FACTOR_PITCH + ${t}u * SIDE_WORDS)], 2u * FACTOR_PITCH);
      #end
      #for f feature_fragments${s}
        let other${f} = coopLoadT<RightFragment>(&slab[2u * (OTHER${s} + ${t}u * SIDE * PITCH${s} + ${f}u * SIDE_WORDS)], 2u * PITCH${s});
        #for r row_fragments
        sum${s}_${r}_${f} = coopMultiplyAdd(factors${r}, other${f}, sum${s}_${r}_${f});
        #end
      #end
      }
    #end
  #end
#end
    }
    workgroupBarrier();
  }

#if by_key
  row_factors[line] = 1.0;
#else
  lane_values[thread] = total;
  workgroupBarrier();
  if thread < ROWS {
    total = 0.0;
  #for l lanes
    total += lane_values[${l}u * ROWS + line];
  #end
    row_factors[line] = select(inverse_total(total), 0.0, gives_zeros(total));
  #if sums0
    if first_row + line < p.rows {
      row_stats[index % heads * p.rows + row] = vec4(peak, inverse_total(total), expected.x, seeds.x);
    }
  #end
  }
#end

#for s 2
  #if sums${s}
    #for c chunks${s}
  if multiplies {
      #for r row_fragments
        #for f chunk${s}_${c}
    {
      let fragment = sum${s}_${r}_${fragment${c}_${f}};
      let to = &sum_slab[SCORES0 + (first_own + ${r}u * SIDE) * SCORE_PITCH + ${f}u * SIDE_QUADS];
      let pitch = SCORE_PITCH;
      coopStoreT(fragment, to, pitch);
    }
        #end
      #end
  }
  workgroupBarrier();
  for (var item = thread; item < ROWS * TILE / 4u; item += THREADS) {
    let at = item / (TILE / 4u);
    let feature = ${c}u * TILE + item % (TILE / 4u) * 4u;
    if first_row + at < p.rows && feature < ${feature_words${s}}u * 8u {
      let factor = row_factors[at];
      let sums = sum_slab[SCORES0 + at * SCORE_PITCH + item % (TILE / 4u)];
      let values = select(sums * (factor * vec2(p.scale, 1.0)[${s}]), vec4f(), bitcast<u32>(factor) == 0u);
      let position = (place.y * p.rows + first_row + at) * p.heads + place.z;
      store_output(p.output_offset${s} + position * ${feature_words${s}}u * 8u + feature, array(values.x, values.y, values.z, values.w));
    }
  }
  workgroupBarrier();
    #end
  #end
#end
}
