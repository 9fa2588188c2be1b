// Moves the lanes to their places in the stream, each with its final state after it, so that only
// they cross the bus. A workgroup has a lane. Its place is a byte's, and so the words at its ends
// are shared.

#include brick

// Word `at` of a lane whose whole pairs start at `first`. `tail` has the rest.
fn word_of(at: u32, first: u32, pairs: u32, tail: vec2u) -> u32 {
  if at < pairs {
    return words[first + at];
  }
  return select(tail.y, tail.x, at == pairs);
}

// The lowest `count` bytes, or all four.
fn byte_mask(count: u32) -> u32 {
  return select((1u << (8u * (count & 3u))) - 1u, 0xffffffffu, count >= 4u);
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let slot = p.first_group + group.x;
  let place = places[slot].x;
  let bytes = places[slot].y;
  if bytes == 0u {
    return;
  }
  let task = task_of(group.x);
  let in_brick = select(task.y * p.row_room, p.brick_room - (task.y - most_lanes + 1u) * p.segment_room, task.y >= most_lanes);
  let first = task.x * p.brick_room + in_brick;
  let lane = states[slot];
  let tail = select(vec2(lane.x, 0u), vec2((lane.z >> 16u) | (lane.x << 16u), lane.x >> 16u), lane.y % 2u == 1u);
  let shift = place % 4u;
  for (var at = thread; 4u * at < shift + bytes; at += 64u) {
    let carried = (word_of(at - 1u, first, lane.y / 2u, tail) >> 8u) >> (24u - 8u * shift);
    let word = carried | (word_of(at, first, lane.y / 2u, tail) << (8u * shift));
    let own = byte_mask(shift + bytes - 4u * at) & ~byte_mask(select(0u, shift, at == 0u));
    if own == 0xffffffffu {
      atomicStore(&gathered[place / 4u + at], word);
    } else {
      atomicAnd(&gathered[place / 4u + at], ~own);
      atomicOr(&gathered[place / 4u + at], word & own);
    }
  }
}
