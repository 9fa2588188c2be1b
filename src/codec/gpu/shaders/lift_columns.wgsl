// The wavelet along any axis but the last. A thread makes eight even and eight odd cells of a line
// from the 23 around them, so it waits for no other.

#include lifting

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let task = task_of(group.x);
  let extent = extent_of(p.node, bricks[task.x].extent);
  let length = dot(extent, p.axis);
  let inner = dot(vec4(extent.y * extent.z * extent.w, extent.z * extent.w, extent.w, 1u), p.axis);
  let lows = (length + 1u) / 2u;
  let highs = length / 2u;
  let runs = groups_for(lows, 8u);
  let index = task.y * 256u + thread;
  let run = index / max(inner, 1u);
  let line = run / max(runs, 1u);
  if line * length * inner >= cells_of(extent) {
    return;
  }
  let first_pair = (run - line * runs) * 8u;
  let start = task.x * p.arena_cells + index - run * inner;
  let whole = start + p.node.offset + line * length * inner;
  let low = start + p.node.offset + line * lows * inner;
  let high = start + p.high_offset + line * highs * inner;
  if length == 1u {
    result[whole] = source[whole];
    return;
  }

  // v[before] is the first of the thread's own. Cells outside the line are loaded from inside it,
  // and never used.
  const before = 4u - ${merges}u;
  let first = 2u * first_pair - before;
  var v: array<i32, 23>;
#for i 23
  #if merges
  v[${i}] = source[select(low, high, ${i} % 2 == 0) + min((first + ${i}u) / 2u, select(lows, highs, ${i} % 2 == 0) - 1u) * inner];
  #else
  v[${i}] = source[whole + min(first + ${i}u, length - 1u) * inner];
  #end
#end
  let last = length - 1u - first;
#for step 4
  #for i lifts${step}
  {
    const at = ${step}u + 1u + 2u * ${i}u;
    let left = select(v[at - 1u], v[at + 1u], at == before && first_pair == 0u);
    v[at] ${change} scaled(left + select(v[at + 1u], v[at - 1u], at == last), ${factor${step}});
  }
  #end
#end
#for i 8
  let pair${i} = first_pair + ${i}u;
  if pair${i} < lows {
    result[select(low + pair${i} * inner, whole + 2u * pair${i} * inner, ${merges} != 0)] = v[before + 2u * ${i}u];
  }
  if pair${i} < highs {
    result[select(high + pair${i} * inner, whole + (2u * pair${i} + 1u) * inner, ${merges} != 0)] = v[before + 2u * ${i}u + 1u];
  }
#end
}
