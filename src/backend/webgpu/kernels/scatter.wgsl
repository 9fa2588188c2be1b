// Adds f32 updates where `take` would pick them, after a dispatch that clears the output. A thread
// has one element. WGSL has no atomic sum of floats, so it retries until no other came between.

#include indices

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let position = (p.first_group + group.x) * 256u + thread;
  if position >= p.count {
    return;
  }
  if p.clears != 0u {
    atomicStore(&output[position], 0u);
    return;
  }
  let at = indexed(position);
  let update = load_source(p.source_offset + position);
  var seen = atomicLoad(&output[at]);
  loop {
    let attempt = atomicCompareExchangeWeak(&output[at], seen, bitcast<u32>(bitcast<f32>(seen) + update));
    if attempt.exchanged {
      break;
    }
    seen = attempt.old_value;
  }
}
