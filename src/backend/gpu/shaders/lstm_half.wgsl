// lstm.wgsl with f16 weights, for up to 256 units. A step is bound by how fast one core reads those,
// so each thread keeps some in its registers, and some in workgroup memory. It reads the others
// forwards and backwards by turns, so that a step starts with what the last left in the cache.
//
// A thread has eight gates and half of the depth, and then finishes one unit. Eight terms at a time
// are summed in f16, since widening each weight would take longer than reading it.

#include math_f32

const UNITS = ${units}u;
const WORDS = UNITS / 2u;
const LANES = 2u;
const EIGHTS = UNITS / LANES / 8u;
const HELD = ${held}u;
const KEPT = HELD + ${stages}u;

alias Eight = array<vec4u, 8>;

var<workgroup> state: array<f16, UNITS>;
// [lane][gate]
var<workgroup> sums: array<f32, LANES * 4u * UNITS>;

#if stages
var<workgroup> staged: array<vec4u, 8u * UNITS>;
#end

var<private> low: vec4f;
var<private> high: vec4f;

fn fetch(column: u32, k: u32) -> Eight {
  return Eight(
#for i 8
    weights[column + (k + ${i}u) * WORDS],
#end
  );
}

fn add_terms(words: Eight, k: u32) {
  var low_terms = vec4h();
  var high_terms = vec4h();
#for i 8
  low_terms = fma(bitcast<vec4h>(words[${i}].xy), vec4(state[k + ${i}u]), low_terms);
  high_terms = fma(bitcast<vec4h>(words[${i}].zw), vec4(state[k + ${i}u]), high_terms);
#end
  low += vec4f(low_terms);
  high += vec4f(high_terms);
}

@compute @workgroup_size(UNITS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) unit: u32) {
  let sequence = p.first_group + group.x;
  let direction = sequence % p.directions;
  let advance = select(p.sequences, 0u - p.sequences, direction == 1u);
  var row = select(0u, p.steps - 1u, direction == 1u) * p.sequences + sequence + p.first_step * advance;
  let cell_at = (p.steps * p.sequences + sequence) * UNITS + unit;
  let column = direction * UNITS * WORDS + unit % WORDS;
  let first = unit / WORDS * EIGHTS * 8u;
#for i held
  let held${i} = fetch(column, first + 8u * ${i}u);
#end
#if stages
  #for i 8
  staged[${i}u * UNITS + unit] = weights[column + (first + 8u * HELD + ${i}u) * WORDS];
  #end
#end

  // A later dispatch finds the state in the output.
  var result = load_hidden(p.hidden_offset + sequence * UNITS + unit);
  var kept = load_cell(p.cell_offset + sequence * UNITS + unit);
  if p.first_step > 0u {
    result = output[(row - advance) * UNITS + unit];
    kept = output[cell_at];
  }
  var largest = vec4f();
  for (var step = p.first_step; step < p.end_step; step++) {
    state[unit] = f16(result);
    var given = vec4f();
#for g 4
    given[${g}] = load_gates(p.gates_offset + (4u * row + ${g}u) * UNITS + unit);
#end
    workgroupBarrier();
    low = vec4f();
    high = vec4f();
    for (var eight = KEPT; eight < EIGHTS; eight += ${together}u) {
#for t together
      let k${t} = first + 8u * select(eight + ${t}u, EIGHTS - 1u + KEPT - eight - ${t}u, (step & 1u) != 0u);
      let words${t} = fetch(column, k${t});
#end
#for t together
      add_terms(words${t}, k${t});
#end
    }
#if stages
    add_terms(Eight(
  #for i 8
      staged[${i}u * UNITS + unit],
  #end
    ), first + 8u * HELD);
#end
#for i held
    add_terms(held${i}, first + 8u * ${i}u);
#end
#for i 4
    sums[8u * unit + ${i}u] = low[${i}];
    sums[8u * unit + 4u + ${i}u] = high[${i}];
#end
    workgroupBarrier();
#for g 4
  #for l 2
    given[${g}] += sums[(4u * ${l}u + ${g}u) * UNITS + unit];
  #end
#end
    // Infinity and NaN have the highest bits.
    largest = bitcast<vec4f>(max(bitcast<vec4u>(largest), min(bitcast<vec4u>(abs(given)), vec4(0x7f000000u))));
    kept = sigmoid_f32(given.z) * kept + sigmoid_f32(given.x) * tanh_f32(given.w);
    result = sigmoid_f32(given.y) * tanh_f32(kept);
    output[row * UNITS + unit] = result;
    row += advance;
  }
  output[cell_at] = kept;
  _ = narrowed(largest);
}
