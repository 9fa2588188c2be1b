// Steps of an LSTM; see work::Lstm in runtime/launch.h. A workgroup runs one direction of one sequence,
// so that a step costs two barriers rather than a dispatch. Its threads spread over the quads of
// gates and over lanes of the depth, and then one thread for each unit adds up the lanes.
// If it `stands_by`, it works only when lstm_team.wgsl has stalled. It then has one lane, which adds
// in that kernel's order, so that a stall does not change the rounding.

#include math_f32

const UNITS = ${units}u;
const LANES = ${lanes}u;
const THREADS = ${threads}u;

var<workgroup> state: array<f32, UNITS>;
// [lane][quad of gates]
const SUMS = LANES * UNITS;
var<workgroup> sums: array<vec4f, SUMS>;

fn gate_sum(row: u32, gate: u32) -> f32 {
#if stands_by
  return sums[gate / 4u][gate % 4u];
#else
  var total = load_gates(p.gates_offset + row * 4u * UNITS + gate);
  for (var lane = 0u; lane < LANES; lane++) {
    total += sums[lane * UNITS + gate / 4u][gate % 4u];
  }
  return total;
#end
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
#if stands_by
  if stalled[0] == 0u {
    return;
  }
#end
  let sequence = p.first_group + group.x;
  let direction = sequence % p.directions;
  let advance = select(p.sequences, 0u - p.sequences, direction == 1u);
  var row = select(0u, p.steps - 1u, direction == 1u) * p.sequences + sequence + p.first_step * advance;
  let cells = (p.steps * p.sequences + sequence) * UNITS;
  let matrix = p.weights_offset / 4u + direction * UNITS * UNITS;

  // A later dispatch finds the state in the output. Each unit stays with one thread.
  for (var unit = thread; unit < UNITS; unit += THREADS) {
    if p.first_step == 0u {
      state[unit] = load_hidden(p.hidden_offset + sequence * UNITS + unit);
      output[cells + unit] = load_cell(p.cell_offset + sequence * UNITS + unit);
    } else {
      state[unit] = output[(row - advance) * UNITS + unit];
    }
  }
  for (var step = p.first_step; step < p.end_step; step++) {
    workgroupBarrier();
    for (var task = thread; task < SUMS; task += THREADS) {
      let column = matrix + task % UNITS;
      var sum = vec4f();
#if stands_by
  #for g 4
      sum[${g}] = load_gates(p.gates_offset + (row * UNITS + task) * 4u + ${g}u);
  #end
#end
      for (var k = task / UNITS * ${loads}u; k < UNITS; k += LANES * ${loads}u) {
#for i loads
        let weights${i} = weights[column + (k + ${i}u) * UNITS];
#end
#if stands_by
        let earlier = sum;
        sum = vec4f();
#end
#for i loads
        sum = fma(vec4(state[k + ${i}u]), weights${i}, sum);
#end
#if stands_by
        sum += earlier;
#end
      }
      sums[task] = sum;
    }
    workgroupBarrier();
    for (var unit = thread; unit < UNITS; unit += THREADS) {
      let fresh = sigmoid_f32(gate_sum(row, unit)) * tanh_f32(gate_sum(row, 3u * UNITS + unit));
      let kept = sigmoid_f32(gate_sum(row, 2u * UNITS + unit)) * output[cells + unit] + fresh;
      let result = sigmoid_f32(gate_sum(row, UNITS + unit)) * tanh_f32(kept);
      output[cells + unit] = kept;
      output[row * UNITS + unit] = result;
      state[unit] = result;
    }
    row += advance;
  }
}
