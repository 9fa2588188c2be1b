// One step of an LSTM; see work::Lstm in runtime/launch.h. A workgroup computes 8 units of one
// direction of one sequence, so that many cores share the reading of the weights. Its threads spread
// over those units' 8 quads of gates and over 32 lanes of the depth.

#include math_f32

const UNITS = ${units}u;
const LANES = 32u;

// [lane][gate][quad of units]
var<workgroup> sums: array<vec4f, 256>;
// [gate][unit]
var<workgroup> totals: array<f32, 32>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let sequence = (p.first_group + group.x) / (UNITS / 8u);
  let first_unit = (p.first_group + group.x) % (UNITS / 8u) * 8u;
  let direction = sequence % p.directions;
  let row = select(p.step, p.steps - 1u - p.step, direction == 1u) * p.sequences + sequence;
  let previous = select(row - p.sequences, row + p.sequences, direction == 1u);
  let column = p.weights_offset / 4u + direction * UNITS * UNITS
      + (thread % 8u / 2u * UNITS + first_unit) / 4u + thread % 2u;

  // Whatever is read from memory is asked for at once, since a step is bound by the wait.
  let given = load_gates(p.gates_offset + (row * 4u + thread % 32u / 8u) * UNITS + first_unit + thread % 8u);
  let unit = first_unit + thread % 8u;
  let cell_at = (p.steps * p.sequences + sequence) * UNITS + unit;
  var before = 0.0;
  var sum = vec4f();
  if p.step == 0u {
    before = load_cell(p.cell_offset + sequence * UNITS + unit);
    for (var k = thread / 8u; k < UNITS; k += LANES) {
      sum = fma(vec4(load_hidden(p.hidden_offset + sequence * UNITS + k)), weights[column + k * UNITS], sum);
    }
  } else {
    if thread < 8u {
      before = output[cell_at];
    }
#for i loads
    let k${i} = thread / 8u + ${i}u * LANES;
    let state${i} = output[previous * UNITS + k${i}];
    let weights${i} = weights[column + k${i} * UNITS];
#end
#for i loads
    sum = fma(vec4(state${i}), weights${i}, sum);
#end
  }
  sums[thread] = sum;
  workgroupBarrier();
  if thread < 32u {
    var total = given;
    for (var lane = 0u; lane < LANES; lane++) {
      total += sums[lane * 8u + thread / 4u][thread % 4u];
    }
    totals[thread] = total;
  }
  workgroupBarrier();
  if thread < 8u {
    let fresh = sigmoid_f32(totals[thread]) * tanh_f32(totals[24u + thread]);
    let kept = sigmoid_f32(totals[16u + thread]) * before + fresh;
    output[cell_at] = kept;
    output[row * UNITS + unit] = sigmoid_f32(totals[8u + thread]) * tanh_f32(kept);
  }
}
