// Adds the symbols of the bands from `p.end_band` down to `p.first_band` to the lanes, last first.
// A workgroup has a brick, and a thread a lane. In a step, all lanes are in the same column. A band
// with too many for one dispatch is cut to those from `p.first_step` to `p.end_step`.

#include brick
#include lane_writer

// Each lane's next 32 symbols. The threads load them together, as one run.
var<workgroup> staged: array<u32, 33u * most_lanes>;

fn write_band(start: u32, extent: vec4u, lane: u32) {
  let rows = rows_of(extent);
  var end = min(groups_for(rows, most_lanes) * extent.w, p.end_step);
  while end > p.first_step {
    let count = min(end - p.first_step, 32u);
    let step = end - 1u - min(lane, count - 1u);
    let first_row = step / extent.w * most_lanes;
    let first = start + first_row * extent.w + step % extent.w;
    let busy_lanes = min(rows - first_row, most_lanes);
#for i 32
    let symbol${i} = symbols[first + min(${i}u, busy_lanes - 1u) * extent.w];
#end
    workgroupBarrier();
    // Each `&&` would be a branch, and SwiftShader takes minutes to compile so many.
#for i 32
    staged[${i}u * 33u + lane] = select(no_symbol, symbol${i}, (lane < count) & (${i}u < busy_lanes));
#end
    workgroupBarrier();
    for (var done = 0u; done < count; done += 8u) {
      var eight: array<u32, 8>;
#for i 8
      eight[${i}] = staged[lane * 33u + done + ${i}u];
#end
      put_symbols(eight);
    }
    end -= count;
  }
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let brick = p.first_group + group.x;
  let saved = &states[brick * p.brick_lanes + lane];
  state = (*saved).x;
  word_count = (*saved).y;
  last_words = (*saved).z;
  room = p.row_room;
  first_pair = brick * p.brick_room + lane * room;
  for (var band = p.end_band; band > p.first_band; band--) {
    let node = bands[band - 1u].node;
#if is_mask
    let is_coded = bricks[brick].specials != 0u;
#else
    let is_coded = used[brick * p.bands + node.band] != 0u;
#end
    if is_coded {
      write_band(brick * p.arena_cells + node.offset, extent_of(node, bricks[brick].extent), lane);
    }
  }
  *saved = lane_state();
}
