// Up to eight rows times packed weights, as when a language model makes a token. It is bound by
// reading the weights once. A thread takes four columns of every row, and every so many runs of the
// depth. It fetches a run while it multiplies the one before.
//
// A norm only scales a row, so its factor is applied to the sums. A gate is a second matrix.

#include product

const THREADS = ${threads}u;
// The threads' sums are added up in two rounds, and so many are left after the first.
const GATHERED = 32u;

#for m matrices
var<workgroup> lane_sums${m}: array<vec4f, THREADS>;
var<workgroup> gathered${m}: array<vec4f, GATHERED * ${thread_rows}u>;
#end
#if normed
var<workgroup> lane_squares: array<f32, THREADS>;
var<workgroup> gathered_squares: array<f32, GATHERED * ${thread_rows}u>;
#end

#for r thread_rows
var<private> row_at${r}: u32;
var<private> squares${r}: f32;
  #for m matrices
var<private> sums${r}_${m}: vec4f;
  #end
#end

#if !blocks
const RUN = ${run}u;

  #if along
// As a file has them, with each column's depth in a row.
alias Run = array<vec4u, 4>;

    #for m matrices
fn fetch_run${m}(k: u32, column: u32) -> Run {
  return Run(
      #for c 4
    ${matrix${m}}[(p.${matrix${m}}_offset + min(column + ${c}u, p.columns - 1u) * p.${matrix${m}}_stride + k) >> 3u],
      #end
  );
}
    #end

fn run_weights(run: Run, quad: u32) -> mat4x4f {
  return transpose(mat4x4f(
    #for c 4
    widened(vec2(run[${c}][2u * quad], run[${c}][2u * quad + 1u])),
    #end
  ));
}
  #else
alias Run = array<StoredQuad, RUN>;

    #for m matrices
fn fetch_run${m}(k: u32, column: u32) -> Run {
  return Run(
      #for i run
    ${matrix${m}}[(p.${matrix${m}}_offset + (k + ${i}u) * p.${matrix${m}}_stride + column) >> 2u],
      #end
  );
}
    #end

fn run_weights(run: Run, quad: u32) -> mat4x4f {
  let at = 4u * quad;
  return mat4x4f(widened(run[at]), widened(run[at + 1u]), widened(run[at + 2u]), widened(run[at + 3u]));
}
  #end
#end

alias Runs = array<Run, ${matrices}>;

fn fetch(k: u32, column: u32) -> Runs {
  return Runs(
#for m matrices
    fetch_run${m}(k, column),
#end
  );
}

// With `scales_sums`, it is a block's sums that are scaled, and not its codes. That saves an
// instruction for each weight, but takes twice the registers.
fn multiply(runs: Runs, k: u32) {
#for r thread_rows
  var total${r} = vec4f();
  #for m matrices
  var part${r}_${m} = select(sums${r}_${m}, vec4f(), ${scales_sums}u != 0u);
  #end
#end
#for q run_quads
  {
  #for m matrices
    #if scales_sums
    let weights${m} = run_codes(runs[${m}], ${q}u);
    #else
    let weights${m} = run_weights(runs[${m}], ${q}u);
    #end
  #end
  #for r thread_rows
    var values${r} = a_quad(row_at${r}, k + 4u * ${q}u);
    #if normed
    squares${r} += dot(values${r}, values${r});
    values${r} *= norm_weight[((p.norm_offset + k) >> 2u) + ${q}u];
    #end
    total${r} += values${r};
    #for m matrices
      #for i 4
    part${r}_${m} = fma(weights${m}[${i}], vec4(values${r}[${i}]), part${r}_${m});
      #end
    #end
  #end
  }
#end
#for m matrices
  #for r thread_rows
    #if scales_sums
  sums${r}_${m} += part${r}_${m} * run_figures(runs[${m}], 0u);
      #if has_offset
  sums${r}_${m} += dot(total${r}, vec4(1.0)) * run_figures(runs[${m}], 1u);
      #end
    #else
  sums${r}_${m} = part${r}_${m};
    #end
  #end
#end
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let lanes = 1u << p.column_bits;
  let wanted = ((p.first_group + group.x) * lanes + (thread & (lanes - 1u))) * 4u;
  let column = min(wanted, (p.columns - 1u) & ~3u);
  let step = (THREADS >> p.column_bits) * RUN;
#for r thread_rows
  row_at${r} = p.a_offset + min(${r}u, p.rows - 1u) * p.a_x_stride;
#end

  var k = (thread >> p.column_bits) * RUN;
  if k < p.depth {
    var runs = fetch(k, column);
    for (; k + step < p.depth; k += step) {
      let next = fetch(k + step, column);
      multiply(runs, k);
      runs = next;
    }
    multiply(runs, k);
  }

#for r thread_rows
  #for m matrices
  lane_sums${m}[thread] = sums${r}_${m};
  #end
  #if normed
  lane_squares[thread] = squares${r};
  #end
  workgroupBarrier();
  if thread < GATHERED {
    for (var other = thread + GATHERED; other < THREADS; other += GATHERED) {
  #for m matrices
      sums${r}_${m} += lane_sums${m}[other];
  #end
  #if normed
      squares${r} += lane_squares[other];
  #end
    }
  #for m matrices
    gathered${m}[${r}u * GATHERED + thread] = sums${r}_${m};
  #end
  #if normed
    gathered_squares[${r}u * GATHERED + thread] = squares${r};
  #end
  }
  workgroupBarrier();
#end

  let row = thread >> p.column_bits;
  if row >= p.rows {
    return;
  }
  var sums = array<vec4f, 2>();
  var squares = 0.0;
  for (var lane = thread & (lanes - 1u); lane < GATHERED; lane += lanes) {
#for m matrices
    sums[${m}] += gathered${m}[row * GATHERED + lane];
#end
#if normed
    squares += gathered_squares[row * GATHERED + lane];
#end
  }
#if normed
  let factor = inverseSqrt(squares / f32(p.depth) + p.epsilon);
  sums[0] *= factor;
#end
#if gated
  #for i 4
  sums[0][${i}] *= sums[1][${i}] * factor * sigmoid_f32(sums[1][${i}] * factor);
  #end
#end
  store_columns(finished(sums[0], 0u, row, wanted), 0u, 0u, row, wanted);
}
