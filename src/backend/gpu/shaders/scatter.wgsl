// Folds updates in where `take` would pick them, after a dispatch that fills the output with the
// identity. A thread has one element.

#include indices

#if counts
fn fold_in(at: u32, update: ${T}) {
  #if two_words
  let before = atomicAdd(&output[2u * at], update.x);
  atomicAdd(&output[2u * at + 1u], update.y + u32(before + update.x < before));
  #else
  atomicAdd(&output[at], u32(update));
  #end
}
#else
// WGSL has no atomic arithmetic on floats. A thread takes the value out, and puts the result back;
// what another put there meanwhile becomes its next update. Crowds merge as they meet, where with a
// compare-and-swap all but one of them would start again.
fn fold_in(at: u32, update: ${T}) {
  var held = bitcast<u32>(update);
  while held != p.identity {
    let a = bitcast<${T}>(atomicExchange(&output[at], p.identity));
    let b = bitcast<${T}>(held);
    held = atomicExchange(&output[at], bitcast<u32>(${combine}));
  }
}
#end

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let position = (p.first_group + group.x) * 256u + thread;
  if position >= p.count {
    return;
  }
  if p.clears != 0u {
    atomicStore(&output[position], p.identity);
  } else {
    fold_in(indexed(position), load_source(p.source_offset + position));
  }
}
