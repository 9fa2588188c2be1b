// Running sums or products along the middle axis of [outer, length, inner]. A thread takes one short line.

fn combine(a: ${T}, b: ${T}) -> ${T} {
  return ${combine};
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let line = (p.first_group + group.x) * 256u + thread;
  if line >= p.lines {
    return;
  }
  let first = line / p.inner * p.length * p.inner + line % p.inner;
  var sum = ${T}();
  // Eight loads at a time are in flight together.
  for (var term = 0u; term < p.length; term += 8u) {
#for i 8
    let value${i} = load_source(p.offset + first + min(term + ${i}u, p.length - 1u) * p.inner);
#end
#for i 8
    if term + ${i}u < p.length {
      sum = select(combine(sum, value${i}), value${i}, term + ${i}u == 0u);
      output[first + (term + ${i}u) * p.inner] = sum;
    }
#end
  }
}
