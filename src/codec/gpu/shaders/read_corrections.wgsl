// Corrects the inverse transform's cells in place, as in corrections.cpp. A thread has a segment.

#include brick
#include lane_reader

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = (p.first_group + group.x) / p.brick_groups;
  let segment = (p.first_group + group.x) % p.brick_groups * 32u + thread;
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
  var context = last_gap_context;
  loop {
    let gap = get_number(context);
    if gap >= end - at {
      break;
    }
    at += gap;
    let cell = within(integers[at] + brick.centre, brick.low, brick.high) - brick.centre;
    integers[at] = cell + brick.step * unfold(get_number(correction_context) + 1u);
    at++;
    context = context_after(gap);
  }
}
