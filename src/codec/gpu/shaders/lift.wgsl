// One level of the CDF 9/7 wavelet along an axis: splits a node into its halves, or merges them.
// A thread makes one even and one odd cell from the nine around them, so no step waits for another.

#include brick

fn scaled(sum: i32, factor: i32) -> i32 {
  return (sum >> 15u) * factor + (((sum & 32767) * factor + 16384) >> 15u);
}

// A position up to four cells outside a line, reflected about the line's ends until it is inside.
fn mirrored(position: u32, length: u32) -> u32 {
  var at = abs(i32(position));
  let last = i32(length) - 1;
  at = abs(last - abs(last - at));
  at = abs(last - abs(last - at));
  return u32(at);
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let task = task_of(group.x, thread);
  let extent = extent_of(p.node, bricks[task.x].extent);
  let length = dot(extent, p.axis);
  let inner = dot(vec4(extent.y * extent.z * extent.w, extent.z * extent.w, extent.w, 1u), p.axis);
  let lows = (length + 1u) / 2u;
  let highs = length / 2u;
  let line = task.y / max(lows * inner, 1u);
  if line * length * inner >= cells_of(extent) {
    return;
  }
  let pair = (task.y - line * lows * inner) / inner;
  let start = task.x * p.arena_cells + task.y - (line * lows + pair) * inner;
  let whole = start + p.node.offset + line * length * inner;
  let low = start + p.node.offset + line * lows * inner;
  let high = start + p.high_offset + line * highs * inner;
  if length == 1u {
    result[whole] = source[whole];
    return;
  }

#for i 9
  #if merges
  let at${i} = mirrored(2u * pair + ${i}u - 3u, length);
  var v${i} = source[select(low, high, ${i} % 2 == 0) + at${i} / 2u * inner];
  #else
  var v${i} = source[whole + mirrored(2u * pair + ${i}u - 4u, length) * inner];
  #end
#end
  v1 ${change} scaled(v0 + v2, ${factor0});
  v3 ${change} scaled(v2 + v4, ${factor0});
  v5 ${change} scaled(v4 + v6, ${factor0});
  v7 ${change} scaled(v6 + v8, ${factor0});
  v2 ${change} scaled(v1 + v3, ${factor1});
  v4 ${change} scaled(v3 + v5, ${factor1});
  v6 ${change} scaled(v5 + v7, ${factor1});
  v3 ${change} scaled(v2 + v4, ${factor2});
  v5 ${change} scaled(v4 + v6, ${factor2});
  v4 ${change} scaled(v3 + v5, ${factor3});
#if merges
  result[whole + 2u * pair * inner] = v3;
  if pair < highs {
    result[whole + (2u * pair + 1u) * inner] = v4;
  }
#else
  result[low + pair * inner] = v4;
  if pair < highs {
    result[high + pair * inner] = v5;
  }
#end
}
