// Steps of an LSTM; see work::Lstm in runtime/launch.h. A team of workgroups runs one direction of one
// sequence. Each has 16 units, and keeps their weights in its registers: a thread has one unit's
// gates, over a sixteenth of the depth.
//
// They pass the hidden state through the output, whose words start as UNWRITTEN. WebGPU does not
// promise that workgroups run at the same time, so a thread that waits too long gives up, and sets
// `stalled`. lstm.wgsl then computes the whole output again.

#include math_f32

const UNITS = ${units}u;
const DEPTH = UNITS / 16u;
const UNWRITTEN = 0xffffffffu;  // a NaN

#if clears
@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let at = (p.first_group + group.x) * 256u + thread;
  if at < p.steps * p.sequences * UNITS {
    atomicStore(&output[at], UNWRITTEN);
  }
  if at == 0u {
    atomicStore(&stalled, 0u);
  }
}
#else
var<workgroup> state: array<f32, UNITS>;
// [lane][unit]
var<workgroup> sums: array<vec4f, 256>;

var<private> has_given_up = false;

fn awaited(at: u32) -> f32 {
  var word = atomicLoad(&output[at]);
  for (var tries = 0u; word == UNWRITTEN && !has_given_up; tries++) {
    if tries == ${patience}u {
      has_given_up = true;
      atomicStore(&stalled, 1u);
    }
    word = atomicLoad(&output[at]);
  }
  return bitcast<f32>(word);
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let sequence = (p.first_group + group.x) / (UNITS / 16u);
  let unit = (p.first_group + group.x) % (UNITS / 16u) * 16u + thread % 16u;
  let first = thread / 16u * DEPTH;
  let direction = sequence % p.directions;
  let advance = select(p.sequences, 0u - p.sequences, direction == 1u);
  var row = select(0u, p.steps - 1u, direction == 1u) * p.sequences + sequence + p.first_step * advance;
  let cell_at = (p.steps * p.sequences + sequence) * UNITS + unit;
  let column = p.weights_offset + (direction * UNITS + first) * 4u * UNITS + unit;
#for i depth
  let weights${i} = vec4f(
  #for g 4
    load_weights(column + (4u * ${i}u + ${g}u) * UNITS),
  #end
  );
#end

  // A later dispatch finds the state in the output.
  var kept = load_cell(p.cell_offset + sequence * UNITS + unit);
  if p.first_step > 0u {
    kept = bitcast<f32>(atomicLoad(&output[cell_at]));
  }
  for (var step = p.first_step; step < p.end_step; step++) {
    var total = vec4f();
    if thread < 16u {
#for g 4
      total[${g}] = load_gates(p.gates_offset + (4u * row + ${g}u) * UNITS + unit);
#end
    }
    for (var other = thread; other < UNITS; other += 256u) {
      if step == 0u {
        state[other] = load_hidden(p.hidden_offset + sequence * UNITS + other);
      } else {
        state[other] = awaited((row - advance) * UNITS + other);
      }
    }
    workgroupBarrier();
    var sum = vec4f();
#for i depth
    sum = fma(vec4(state[first + ${i}u]), weights${i}, sum);
#end
    sums[thread] = sum;
    workgroupBarrier();
    if thread < 16u {
#for lane 16
      total += sums[${lane}u * 16u + thread];
#end
      kept = sigmoid_f32(total.z) * kept + sigmoid_f32(total.x) * tanh_f32(total.w);
      let result = bitcast<u32>(sigmoid_f32(total.y) * tanh_f32(kept));
      atomicStore(&output[row * UNITS + unit], min(result, UNWRITTEN - 1u));
    }
    row += advance;
  }
  if thread < 16u {
    atomicStore(&output[cell_at], bitcast<u32>(kept));
  }
}
#end
