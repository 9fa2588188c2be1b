// Matmul and convolution on matrix units, with f16 operands and f32 sums. A workgroup computes a
// tile of rows by columns. For each step of the depth it stages a slab of both operands, fetched
// into registers during the step before. A convolution's depth runs on from one tap into the next.
//
// Operand 0 is A and operand 1 is B. Each lies either along the depth or across it, and its slab
// lies the same way, in lines that are one word longer than their contents to spread them over the
// memory banks. Short lines lie in pairs, a fragment's side apart, to share that word: without
// that, the widest tiles would not fit twice in a core. A convolution's both lie along the depth.

#include matrices
#include product_output
#if windowed
  #include sweep
#end

const ROWS = ${rows}u;
const COLUMNS = ${columns}u;
const DEPTH = ${depth}u;
const DEPTH_WORDS = DEPTH / 8u;
const ACROSS = ${subgroups_across}u;
// A subgroup's share of the tile.
const PART = vec2(${fragments0}u, ${fragments1}u) * SIDE;
const EXTENT = vec2(ROWS, COLUMNS);
// Tiles that run together cover this many rows of tiles, and so share both operands in the cache.
const BAND = 8u;

#for s 2
  #if along${s}
const LINES${s} = EXTENT[${s}];
const WORDS${s} = DEPTH_WORDS;
  #else
const LINES${s} = DEPTH;
const WORDS${s} = EXTENT[${s}] / 8u;
  #end
const PAIRED${s} = ${paired${s}}u;
const PITCH${s} = (WORDS${s} << PAIRED${s}) + 1u;
const_assert THREADS % WORDS${s} == 0u;
#end
const START0 = 0u;
const START1 = (LINES0 >> PAIRED0) * PITCH0;

#for s 2
fn line_at${s}(line: u32) -> u32 {
  #if paired${s}
  return START${s} + (line / (2u * SIDE) * SIDE + line % SIDE) * PITCH${s} + line / SIDE % 2u * WORDS${s};
  #else
  return START${s} + line * PITCH${s};
  #end
}
#end

// Where the next fetch reads. Positions in the operands count words.
var<private> next_k: u32;
#for s plain_operands
var<private> stash_at${s}: u32;
  #for i loads${s}
var<private> at${s}_${i}: u32;
var<private> fetched${s}_${i}: Word;
  #end
#end
#if blocks
  #include product_matrix_blocks
#end
#if windowed
var<private> sweep_y: Sweep;
var<private> sweep_x: Sweep;
// This thread's tap, as y and x, and its word of that tap's depth.
var<private> tap: vec2u;
var<private> tap_word: u32;
  #for i loads0
var<private> corner${i}: vec2u;
  #end
#end

// Eight neighbouring threads store together. Lines of four words share no bank if they are four apart.
fn line_of(thread: u32, words: u32) -> u32 {
  return select(thread / words, thread / 32u * 8u + (thread & 4u) + thread / 8u % 4u, words == 4u);
}

fn is_staged(thread: u32, load: u32, words: u32) -> bool {
  return (load + 1u) * THREADS <= words || thread + load * THREADS < words;
}

#if phased
// A transposed convolution's phases differ only in these.
fn in_phase(first: Sweep, facts: vec4u, phase: u32) -> Sweep {
  var sweep = first;
  sweep.count = facts.x;
  sweep.taps = facts.y;
  sweep.input_first = facts.z;
  sweep.kernel_first = facts.w;
  sweep.output_first = phase;
  return sweep;
}
#end

// Rows and columns past the edge repeat the last ones, and are never stored.
fn aim(thread: u32, batch: u32, first: vec2u, counts: vec2u, first_step: u32) {
  let starts = vec2(a_batch(batch), b_batch(batch));
  let strides = vec2(p.a_stride, p.b_stride);
  next_k = first_step * DEPTH;
#if blocks
  first_column = first.y;
#end
#for s plain_operands
  stash_at${s} = line_at${s}(line_of(thread, WORDS${s})) + thread % WORDS${s};
  #for i loads${s}
  {
    let line = line_of(thread, WORDS${s}) + ${i}u * (THREADS / WORDS${s});
    #if along${s}
    at${s}_${i} = starts[${s}] + min(first[${s}] + line, counts[${s}] - 1u) * strides[${s}];
      #if !windowed
    at${s}_${i} += next_k / 8u + thread % WORDS${s};
      #end
    #else
    at${s}_${i} = starts[${s}] + min(first[${s}] / 8u + thread % WORDS${s}, (counts[${s}] - 1u) / 8u) + (next_k + line) * strides[${s}];
    #end
  }
  #end
#end
#if windowed
  #for i loads0
  {
    let row = min(first.x + line_of(thread, WORDS0) + ${i}u * (THREADS / WORDS0), counts.x - 1u);
    let pixel = pixel_at(row, sweep_y, sweep_x);
    corner${i} = vec2(sweep_y.input_first + pixel.y * sweep_y.input_step, sweep_x.input_first + pixel.x * sweep_x.input_step);
    at0_${i} = starts.x + pixel.image * p.a_image_stride + corner${i}.x * p.a_y_stride + corner${i}.y * p.a_stride;
  }
  #end
  let word = first_step * DEPTH_WORDS + thread % DEPTH_WORDS;
  let taps_before = word / p.tap_words;
  tap_word = word - taps_before * p.tap_words;
  tap = vec2(taps_before / sweep_x.taps, taps_before % sweep_x.taps);
#end
}

// What lies past the depth or outside the image is 0.
fn fetch(thread: u32) {
#if windowed
  let shift = tap * vec2(sweep_y.input_tap_step, sweep_x.input_tap_step);
  let a_tap = shift.x * p.a_y_stride + shift.y * p.a_stride + tap_word;
  let b_tap = (sweep_y.kernel_first + tap.x * sweep_y.kernel_step) * p.b_y_stride
      + (sweep_x.kernel_first + tap.y * sweep_x.kernel_step) * p.b_x_stride + tap_word;
  let inside = tap.x < sweep_y.taps;
  #for i loads0
  fetched0_${i} = Word();
  if inside && all(corner${i} + shift < vec2(p.height, p.width)) {
    fetched0_${i} = a[at0_${i} + a_tap];
  }
  #end
  #for i loads1
  fetched1_${i} = Word();
  if inside {
    fetched1_${i} = b[at1_${i} + b_tap];
  }
  #end
  for (tap_word += DEPTH_WORDS; tap_word >= p.tap_words; tap_word -= p.tap_words) {
    tap = select(vec2(tap.x, tap.y + 1u), vec2(tap.x + 1u, 0u), tap.y + 1u == sweep_x.taps);
  }
#else
  // The last step is fetched twice rather than read past the end.
  let stride = select(0u, DEPTH, next_k + DEPTH < p.depth);
  let strides = vec2(p.a_stride, p.b_stride) * stride;
  #if blocks
  fetch_blocks(thread);
  #end
  #for s plain_operands
    #for i loads${s}
      #if ragged
  fetched${s}_${i} = Word();
        #if along${s}
  if next_k + thread % WORDS${s} * 8u < p.depth {
        #else
  if next_k + line_of(thread, WORDS${s}) + ${i}u * (THREADS / WORDS${s}) < p.depth {
        #end
      #else
  if is_staged(thread, ${i}u, LINES${s} * WORDS${s}) {
      #end
    fetched${s}_${i} = ${operand${s}}[at${s}_${i}];
  }
  at${s}_${i} += select(strides[${s}], stride / 8u, ${along${s}}u != 0u);
    #end
  #end
  next_k += stride;
#end
}

fn stash(thread: u32) {
#if blocks
  stash_blocks(thread);
#end
#for s plain_operands
  #for i loads${s}
  if is_staged(thread, ${i}u, LINES${s} * WORDS${s}) {
    put_word(stash_at${s} + ${i}u * ((THREADS / WORDS${s}) >> PAIRED${s}) * PITCH${s}, fetched${s}_${i});
  }
  #end
#end
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32, @builtin(subgroup_id) subgroup: u32) {
  var rest = p.first_group + group.x;
  var counts = vec2(p.rows, p.columns);
  var steps = p.steps;
#if windowed
  sweep_y = p.y;
  sweep_x = p.x;
#end
#if phased
  let phase = vec2(rest / p.x_phases % p.y_phases, rest % p.x_phases);
  rest /= p.y_phases * p.x_phases;
  sweep_y = in_phase(p.y, p.phases[phase.x], phase.x);
  sweep_x = in_phase(p.x, p.phases[p.y_phases + phase.y], phase.y);
  counts.x = p.images * sweep_y.count * sweep_x.count;
  steps = groups_for(sweep_y.taps * sweep_x.taps * p.tap_words, DEPTH_WORDS);
#end
  let tiles = vec2(groups_for(p.rows, ROWS), groups_for(p.columns, COLUMNS));
  let tile = rest % (tiles.x * tiles.y);
  rest /= tiles.x * tiles.y;
  let batch = rest % p.batches;
  let part = rest / p.batches;
  let band = tile / (BAND * tiles.y) * BAND;
  let band_rows = min(tiles.x - band, BAND);
  let in_band = tile - band * tiles.y;
  let first = vec2(band + in_band % band_rows, in_band / band_rows) * EXTENT;
  let first_step = part * p.part_steps;
  let end_step = min(first_step + p.part_steps, steps);
  let own = vec2(subgroup / ACROSS, subgroup % ACROSS) * PART;
#for s 2
  #for f fragments${s}
    #if along${s}
  let own${s}_${f} = line_at${s}(own[${s}] + ${f}u * SIDE);
    #else
  let own${s}_${f} = START${s} + own[${s}] / 8u + ${f}u * SIDE_WORDS;
    #end
  #end
#end
  let multiplies = ${all_multiply}u != 0u || subgroup < SUBGROUPS;

#for r fragments0
  #for c fragments1
  var sums${r}_${c} = SumFragment();
  #end
#end

  aim(thread, batch, first, counts, first_step);
  if first_step < end_step {
    fetch(thread);
  }
  stash(thread);
  workgroupBarrier();
  for (var step = first_step; step < end_step; step++) {
    // The last fetch is of no use, but a condition would cost a copy of its registers.
    fetch(thread);
    if multiplies {
#for k depth_fragments
      {
  #for r fragments0
    #if along0
        let left${r} = coopLoadT<LeftFragment>(&slab[2u * (own0_${r} + ${k}u * SIDE_WORDS)], 2u * PITCH0);
    #else
        let left${r} = coopLoad<LeftFragment>(&slab[2u * (own0_${r} + ${k}u * SIDE * PITCH0)], 2u * PITCH0);
    #end
  #end
  #for c fragments1
    #if along1
        let right${c} = coopLoad<RightFragment>(&slab[2u * (own1_${c} + ${k}u * SIDE_WORDS)], 2u * PITCH1);
    #else
        let right${c} = coopLoadT<RightFragment>(&slab[2u * (own1_${c} + ${k}u * SIDE * PITCH1)], 2u * PITCH1);
    #end
    #for r fragments0
        sums${r}_${c} = coopMultiplyAdd(left${r}, right${c}, sums${r}_${c});
    #end
  #end
      }
#end
    }
    workgroupBarrier();
    stash(thread);
    workgroupBarrier();
  }

  // Each round, the subgroups take turns to hand one row of fragments to all the threads. The loops
  // hold few copies of the expression, and so compile quickly.
  const QUADS = PART.y / 4u;
  const SUM_PITCH = QUADS + 2u;
  const SHARES = ${shares}u;
  let corner = first + vec2(thread / QUADS, thread % QUADS * 4u);
  let held_at = thread / QUADS % SIDE * SUM_PITCH + thread % QUADS;
  let part_start = part * groups_for(p.count, 4u) * 4u;
  let batch_start = output_place(batch, 0u, 0u);
  var largest = vec2f();
  for (var round = 0u; round < ${fragments0}u; round++) {
#for s subgroups
    if subgroup == ${s}u {
  #for r fragments0
      if round == ${r}u {
    #for c fragments1
        put_fragment(sums${r}_${c}, ${c}u * SIDE_QUADS, SUM_PITCH);
    #end
      }
  #end
    }
    workgroupBarrier();
  #for n shares
    var held${held${s}_${n}} = sum_slab[held_at + ${n}u * (THREADS / QUADS) * SUM_PITCH];
  #end
    workgroupBarrier();
#end
    for (var done = 0u; done < SUBGROUPS * SHARES; done += ${together}u) {
#for g together
      let source${g} = done / SHARES + ${g}u / SHARES;
      let wanted${g} = corner.x + round * SIDE + source${g} / ACROSS * PART.x + ${g}u % SHARES * (THREADS / QUADS);
      let column${g} = corner.y + source${g} % ACROSS * PART.y;
      var row${g} = min(wanted${g}, counts.x - 1u);
  #if phased
      row${g} = output_row(pixel_at(row${g}, sweep_y, sweep_x), sweep_y, sweep_x);
  #end
      let inside${g} = min(column${g}, (p.columns - 1u) & ~3u);
      let at${g} = batch_start + row${g} * p.row_length + inside${g};
      let results${g} = evaluate_quad(held${g}, at${g}, batch * p.batch_columns + inside${g});
#end
#for g together
      if wanted${g} < counts.x && column${g} < p.columns && (THREADS <= SIDE * QUADS || thread < SIDE * QUADS) {
  #if rounds
    #for i 4
        largest[${i} % 2] = max(largest[${i} % 2], select(0.0, abs(results${g}[${i}]), ${aligned}u != 0u || column${g} + ${i}u < p.columns));
    #end
  #end
        store_in_row(part_start + at${g}, p.columns - column${g}, results${g});
      }
#end
#for g together
  #for h later_held
      held${h} = held${next_h};
  #end
#end
    }
  }
#if rounds
  _ = narrowed(largest.xyxy);
#end
}
