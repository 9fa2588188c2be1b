// Matmul and convolution. A workgroup computes a tile of rows by columns, and steps through each
// tap's depth. For each step it stages a slab of A and of B in workgroup memory, fetched into
// registers during the step before. A convolution gathers its rows of A from the image right then.
// A second slab would save a barrier, but measures slower.
//
// A thread holds thread_rows by thread_quads quads of sums. Its rows and its quads are spread
// across the tile, so that neighbouring threads read neighbouring words. A small tile has several
// slices of such threads, which share out each step's depth and add up their sums at the end.

#include product
#if windowed
  #include sweep
#end

const DOWN = ${threads_down}u;
const ACROSS = ${threads_across}u;
const SLICES = ${slices}u;
const THREADS = DOWN * ACROSS * SLICES;
const ROWS = DOWN * ${thread_rows}u;
const QUADS = ACROSS * ${thread_quads}u;
const DEPTH = ${depth}u;
const DEPTH_QUADS = DEPTH / 4u;

// [depth][row], in scalars since a thread may not write part of a shared vector. Compilers merge
// the reads of four rows into one. The padding gives each depth quad its own memory banks.
const A_STRIDE = ROWS * 4u + 32u / DEPTH_QUADS;
const A_SLAB = A_STRIDE * DEPTH_QUADS;
var<workgroup> a_slab: array<f32, A_SLAB>;
// [depth][column quad]; and at the end, the slices' sums.
const B_SLAB = DEPTH * QUADS;
const_assert SLICES == 1u || B_SLAB >= ${thread_quads}u * SLICES * THREADS;
var<workgroup> b_slab: array<vec4f, B_SLAB>;

fn within_depth(k: u32) -> bool {
#if ragged
  return k < p.depth;
#else
  return true;
#end
}

// Where the next fetch reads.
var<private> next_k: u32;
var<private> b_column: u32;
#if windowed
var<private> tap_y: u32;
var<private> tap_x: u32;
#end
#for i a_loads
var<private> a_row${i}: u32;
var<private> a_fetched${i}: vec4f;
  #if windowed
var<private> a_corner${i}: vec2u;
  #end
#end
#for i b_loads
var<private> b_fetched${i}: StoredQuad;
#end

// Rows and columns past the edge repeat the last one, and are never stored.
fn aim(thread: u32, batch: u32, first_row: u32, first_quad: u32, first_step: u32) {
  b_column = b_batch(batch) + min(first_quad + thread % QUADS, (p.columns - 1u) / 4u) * 4u;
#for i a_loads
  {
  #if transposed
    let row = min(first_row + thread % (ROWS / 4u) * 4u, p.rows - 4u);
  #else
    let row = min(first_row + (thread + ${i}u * THREADS) / DEPTH_QUADS, p.rows - 1u);
  #end
  #if windowed
    let pixel = pixel_at(row, p.y, p.x);
    let y = p.y.input_first + pixel.y * p.y.input_step;
    let x = p.x.input_first + pixel.x * p.x.input_step;
    a_corner${i} = vec2(y, x);
    a_row${i} = a_batch(batch) + pixel.image * p.a_image_stride + y * p.a_y_stride + x * p.a_x_stride;
  #else
    a_row${i} = a_batch(batch) + row * p.a_x_stride;
  #end
  }
#end
#if windowed
  let tap_steps = groups_for(p.depth, DEPTH);
  next_k = first_step % tap_steps * DEPTH;
  tap_y = first_step / tap_steps / p.x.taps;
  tap_x = first_step / tap_steps % p.x.taps;
#else
  next_k = first_step * DEPTH;
#end
}

fn fetch(thread: u32) {
#if windowed
  let shift = vec2(tap_y * p.y.input_tap_step, tap_x * p.x.input_tap_step);
  let a_tap = shift.x * p.a_y_stride + shift.y * p.a_x_stride;
  let b_tap = (p.y.kernel_first + tap_y * p.y.kernel_step) * p.b_y_stride
      + (p.x.kernel_first + tap_x * p.x.kernel_step) * p.b_x_stride;
#else
  let a_tap = 0u;
  let b_tap = 0u;
#end
  let a_k = next_k + thread % DEPTH_QUADS * 4u;
#for i a_loads
  a_fetched${i} = vec4f();
  #if transposed
  {
    let k = next_k + (thread + ${i}u * THREADS) / (ROWS / 4u);
    if within_depth(k) {
      a_fetched${i} = vec4f(a[(a_row${i} + k * p.a_depth_stride) >> 2u]);
    }
  }
  #else
    #if windowed
  if within_depth(a_k) && all(a_corner${i} + shift < vec2(p.height, p.width)) {
    #else
  if within_depth(a_k) {
    #end
    a_fetched${i} = a_quad(a_row${i} + a_tap, a_k);
  }
  #end
#end
#for i b_loads
  {
    let k = next_k + thread / QUADS + ${i}u * (THREADS / QUADS);
    b_fetched${i} = StoredQuad();
    if within_depth(k) {
  #if blocks
      b_fetched${i} = unpacked_quad(k, b_column);
  #else
      b_fetched${i} = b[(b_column + b_tap + k * p.b_depth_stride) >> 2u];
  #end
    }
  }
#end
  next_k += DEPTH;
#if windowed
  if next_k >= p.depth {
    next_k = 0u;
    tap_x++;
    if tap_x == p.x.taps {
      tap_x = 0u;
      tap_y++;
    }
  }
#end
}

fn stash(thread: u32) {
#for i a_loads
  if ${next_i}u * THREADS <= ROWS * DEPTH_QUADS || thread + ${i}u * THREADS < ROWS * DEPTH_QUADS {
  #for j 4
    #if transposed
    a_slab[(thread + ${i}u * THREADS) / ROWS * A_STRIDE + (thread + ${i}u * THREADS) % ROWS * 4u + ${j}u] = a_fetched${i}[${j}];
    #else
    a_slab[thread % DEPTH_QUADS * A_STRIDE + ${j}u * ROWS + thread / DEPTH_QUADS + ${i}u * (THREADS / DEPTH_QUADS)] = a_fetched${i}[${j}];
    #end
  #end
  }
#end
#for i b_loads
  if ${next_i}u * THREADS <= B_SLAB || thread + ${i}u * THREADS < B_SLAB {
    b_slab[thread + ${i}u * THREADS] = widened(b_fetched${i});
  }
#end
}

// Where the `r`th row of a thread lies.
fn row_in_tile(down: u32, r: u32) -> u32 {
  return down * 4u + r % 4u + r / 4u * DOWN * 4u;
}

// A transposed convolution's pass writes only some of the output's rows.
fn stored_row(row: u32) -> u32 {
#if windowed
  if p.y.output_step * p.x.output_step != 1u {
    return output_row(pixel_at(row, p.y, p.x), p.y, p.x);
  }
#end
  return row;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let column_tiles = groups_for(p.columns, QUADS * 4u);
  let row_tiles = groups_for(p.rows, ROWS);
  var rest = p.first_group + group.x;
  let first_quad = rest % column_tiles * QUADS;
  rest /= column_tiles;
  let first_row = rest % row_tiles * ROWS;
  rest /= row_tiles;
  let batch = rest % p.batches;
  let part = rest / p.batches;
  let first_step = part * p.part_steps;
  let end_step = min(first_step + p.part_steps, p.steps);

  // Threads that run together cover a patch 8 wide, which reads fewer words than a longer strip.
  // Each four of them make a square, since NVIDIA's cards read faster where pairs share a quad.
  const PATCH = min(ACROSS, 8u);
  let slice = thread / (DOWN * ACROSS) % SLICES;
  let across = thread / 2u % PATCH + thread % (DOWN * ACROSS) / (PATCH * DOWN) * PATCH;
  let down = thread % 2u + thread / (2u * PATCH) * 2u % DOWN;

#for r thread_rows
  #for q thread_quads
  var sums${r}_${q} = vec4f();
  #end
#end

  aim(thread, batch, first_row, first_quad, first_step);
  if first_step < end_step {
    fetch(thread);
  }
  for (var step = first_step; step < end_step; step++) {
    stash(thread);
    workgroupBarrier();
    if step + 1u < end_step {
      fetch(thread);
    }
    let first_k = slice * (DEPTH / SLICES);
    let b_at = first_k * QUADS + across;
    let a_at = first_k / 4u * A_STRIDE + down * 4u;
#for four slice_quads
    {
  #for k 4
      {
    #for q thread_quads
        let weights${q} = b_slab[b_at + ((${four}u * 4u + ${k}u) * QUADS + ${q}u * ACROSS)];
    #end
    #for r thread_rows
        let value${r} = a_slab[a_at + (${four}u * A_STRIDE + ${k}u * ROWS + ${r}u % 4u + ${r}u / 4u * DOWN * 4u)];
    #end
        // Down one column and up the next, so that each product shares an operand with the last.
    #for q thread_quads
      #for c 2
        #for r thread_rows
        sums${r}_${q}[2 * ${c}] = fma(value${r}, weights${q}[2 * ${c}], sums${r}_${q}[2 * ${c}]);
        #end
        #for r thread_rows
        sums${back_r}_${q}[2 * ${c} + 1] = fma(value${back_r}, weights${q}[2 * ${c} + 1], sums${back_r}_${q}[2 * ${c} + 1]);
        #end
      #end
    #end
      }
  #end
    }
#end
    workgroupBarrier();
  }

  // A loop that shifts the sums up holds few copies of the expression, and compiles much faster. A
  // round's rows wait for the expression's inputs together.
  for (var done = 0u; done < ${thread_rows}u; done += ${round_rows}u * SLICES) {
#for g round_rows
  #if sliced
    // Each slice finishes one of the next rows.
    workgroupBarrier();
    #for q thread_quads
      #for s slices
    b_slab[(${q}u * SLICES + ${s}u) * THREADS + thread] = sums${s}_${q};
      #end
    #end
    workgroupBarrier();
    #for q thread_quads
    sums0_${q} = vec4f();
      #for s slices
    sums0_${q} += b_slab[(${q}u * SLICES + slice) * THREADS + ${s}u * DOWN * ACROSS + thread % (DOWN * ACROSS)];
      #end
    #end
  #end
    let wanted${g} = first_row + row_in_tile(down, done + ${g}u * SLICES + slice);
    let row${g} = stored_row(min(wanted${g}, p.rows - 1u));
  #for q thread_quads
    let own${g}_${q} = sums0_${q};
    var results${g}_${q} = as_array(sums0_${q});
    #for s slices
      #for r later_rows
    sums${r}_${q} = sums${next_r}_${q};
      #end
    #end
  #end
#end
    let column = (first_quad + across) * 4u;
    if p.parts == 1u {
#for g round_rows
  #for q thread_quads
      results${g}_${q} = finished(own${g}_${q}, batch, row${g}, column + ${q}u * ACROSS * 4u);
  #end
#end
    }
#for g round_rows
    if wanted${g} < p.rows {
  #for q thread_quads
      store_columns(results${g}_${q}, part, batch, row${g}, column + ${q}u * ACROSS * 4u);
  #end
    }
#end
  }
}
