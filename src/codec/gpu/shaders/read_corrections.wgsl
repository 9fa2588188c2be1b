// Corrects the inverse transform's cells in place, as in corrections.cpp. A thread has a segment.

#include brick
#include lane_reader

// A thread reads this many corrections, and then loads all their cells at once.
const most_pending = 16u;
var<workgroup> pending: array<vec2u, most_pending * 32u>;

fn next_number(context: u32) -> u32 {
  let pair = coming_pair();
  let number = get_number(context);
  top_up(pair);
  return number;
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = task_of(group.x).x;
  let segment = task_of(group.x).y * 32u + thread;
  let count = cells_of(bricks[index].extent);
  if segment * segment_cells >= count {
    return;
  }
  let lane = index * p.brick_lanes + most_lanes + segment;
  if stream[2u * lane] == stream[2u * lane + 1u] {
    return;
  }
  open_lane(lane);
  let brick = bricks[index];
  var at = index * p.arena_cells + segment * segment_cells;
  let end = at + min(segment_cells, count - segment * segment_cells);
  var gap = next_number(last_gap_context);
  while gap < end - at {
    var found = 0u;
    for (; found < most_pending && gap < end - at; found++) {
      pending[found * 32u + thread] = vec2(at + gap, next_number(correction_context));
      at += gap + 1u;
      gap = next_number(context_after(gap));
    }
    // The last stands in for those that were not found.
#for i 16
    let correction${i} = pending[min(${i}u, found - 1u) * 32u + thread];
    let cell${i} = within(integers[correction${i}.x] + brick.centre, brick.low, brick.high) - brick.centre;
#end
#for i 16
    integers[correction${i}.x] = cell${i} + brick.step * unfold(correction${i}.y + 1u);
#end
  }
}
