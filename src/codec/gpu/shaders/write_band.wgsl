// Adds a band's symbols to the lanes, last first. A workgroup has a brick, and a thread a lane. In
// step s, all lanes are in column s modulo the width. A dispatch does the steps from `p.end_step`
// down to `p.first_step`, eight at a time, and `states` keeps the lanes between dispatches.

#include skew
#include lane_writer

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let brick = p.first_group + group.x;
  let extent = extent_of(p.node, bricks[brick].extent);
  let rows = rows_of(extent);
#if is_mask
  let is_coded = bricks[brick].specials != 0u;
#else
  let is_coded = used[brick * p.bands + p.node.band] != 0u;
#end
  if !is_coded || lane >= rows {
    return;
  }
  let saved = &states[brick * p.brick_lanes + lane];
  state = (*saved).x;
  word_count = (*saved).y;
  last_words = (*saved).z;
  room = p.row_room;
  first_pair = brick * p.brick_room + lane * room;

  // Before a lane's first row, its row wraps below 0.
  let start = brick * p.arena_cells + p.node.offset;
  let turned = p.end_step + extent.w - skew_of(lane, extent);
  var row = (turned / extent.w - 1u) * most_lanes + lane;
  var x = turned % extent.w;
  var column = p.end_step % extent.w;
  for (var step = p.end_step; step > p.first_step; step -= 8u) {
#for i 8
    row -= select(0u, most_lanes, x == 0u);
    x = min(x - 1u, extent.w - 1u);
    column = min(column - 1u, extent.w - 1u);
    let symbol${i} = select(no_symbol, symbols[start + column * rows + min(row, rows - 1u)], row < rows);
#end
    put_symbols(array(symbol0, symbol1, symbol2, symbol3, symbol4, symbol5, symbol6, symbol7));
  }
  *saved = lane_state();
}
