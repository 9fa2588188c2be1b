// Quantises a band into `values`, leaves in the arena what a decoder will see, and notes whether any
// value is not zero. A thread has a cell.

#include brick

var<workgroup> any_value: atomic<u32>;

fn quantise(task: vec2u) -> i32 {
  let position = task.x * p.arena_cells + p.node.offset + task.y;
  let step = u32(step_of(p.band_step, bricks[task.x].step));
  let cell = arena[position];
  let size = min(select(u32(cell), 0u - u32(cell), cell < 0), 1u << 30u);
  let value = sign(cell) * i32((size + ((step * p.rounding) >> 8u)) / step);
  values[position] = value;
  arena[position] = value * i32(step);
  return value;
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  if thread == 0u {
    atomicStore(&any_value, 0u);
  }
  workgroupBarrier();
  let task = task_of(group.x, thread);
  if task.y < cells_of(extent_of(p.node, bricks[task.x].extent)) {
    if quantise(task) != 0 {
      atomicStore(&any_value, 1u);
    }
  }
  workgroupBarrier();
  if thread == 0u && atomicLoad(&any_value) != 0u {
    atomicStore(&used[task.x * p.bands + p.node.band], 1u);
  }
}
