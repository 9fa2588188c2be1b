// Adds a band's numbers to the lanes, last first. A workgroup has a brick, and a thread a lane. A
// dispatch does the lane's cells from `p.end_step` down to `p.first_step`, and `states` keeps the
// lanes between dispatches.

#include brick
#include lane_writer

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let brick = p.first_group + group.x;
  let extent = extent_of(p.node, bricks[brick].extent);
  if used[brick * p.bands + p.node.band] == 0u || lane >= rows_of(extent) {
    return;
  }
  let saved = &states[brick * p.brick_lanes + lane];
  state = (*saved).x;
  word_count = (*saved).y;
  last_word = (*saved).z;
  room = p.row_room;
  first_pair = brick * p.brick_room + lane * room;

  let start = brick * p.arena_cells + p.node.offset + lane * extent.w;
  let count = groups_for(rows_of(extent) - lane, most_lanes) * extent.w;
  for (var step = min(p.end_step, count); step > p.first_step; step--) {
    let position = start + step - 1u + (step - 1u) / extent.w * (most_lanes - 1u) * extent.w;
    put_number(contexts[position], numbers[position]);
  }
  *saved = vec4(state, word_count, last_word, 0u);
}
