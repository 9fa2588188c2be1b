// Lists the first 15 distinct special cells of a segment, in the order in which they appear, and
// then their count, which is 16 if there are more. A workgroup has a segment. Each thread goes on
// to its next special cell that is not listed, and the first of those is added.

#include input

const no_cell = 0xffffffffu;

var<workgroup> listed: array<u32, 16>;
var<workgroup> earliest: atomic<u32>;
var<workgroup> chosen: u32;

fn is_new(bits: u32, count: u32) -> bool {
  var unlisted = is_special(bits);
  for (var entry = 0u; unlisted && entry < count; entry++) {
    unlisted = listed[entry] != bits;
  }
  return unlisted;
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let task = task_of(group.x);
  let brick = bricks[task.x];
  let end = min((task.y + 1u) * segment_cells, cells_of(brick.extent));
  var position = task.y * segment_cells + thread;
  var at = coordinates_of(position, brick.extent);
  var count = 0u;
  for (; count < 16u; count++) {
    if thread == 0u {
      atomicStore(&earliest, no_cell);
    }
    workgroupBarrier();
    while position < end && !is_new(input_at(at, brick), count) {
      position += 256u;
      at = hopped(at, brick);
    }
    if position < end {
      atomicMin(&earliest, position);
    }
    workgroupBarrier();
    if thread == 0u {
      chosen = atomicLoad(&earliest);
    }
    let first = workgroupUniformLoad(&chosen);
    if first == no_cell {
      break;
    }
    if first == position {
      listed[count] = input_at(at, brick);
    }
  }
  workgroupBarrier();
  if thread < 16u {
    found[(p.first_group + group.x) * 16u + thread] = select(listed[thread], count, thread == 15u);
  }
}
