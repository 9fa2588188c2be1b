// Quantises bands into `values`, notes which are not all zero, and leaves in the arena what a
// decoder will see. A flat recipe's band comes straight from the input, with special cells absent.

#include brick
#if is_flat
  #include input
#end

var<workgroup> has_values: atomic<u32>;

fn quantise(task: vec2u, thread: u32) -> bool {
  let brick = bricks[task.x];
  let tile = tiles[task.y];
  let band = &bands[tile.x];
  let count = cells_of(extent_of((*band).node, brick.extent));
  let first = first_cell(tile, thread);
  if first >= count {
    return false;
  }
  let start = task.x * p.arena_cells + (*band).node.offset;
#if is_flat
  var at = coordinates_of(first, brick.extent);
  #for i 8
  let bits${i} = input_at(at, brick);
  let cell${i} = select(integer_of(bits${i}, brick), 0, is_special(bits${i}));
  at = hopped(at, brick);
  #end
#else
  #for i 8
  let cell${i} = arena[start + min(first + ${i}u * 256u, count - 1u)];
  #end
#end
  let step = u32(step_of((*band).step, brick.step));
  var all_sizes = 0u;
#for i 8
  if first + ${i}u * 256u < count {
    let size = (min(u32(abs(cell${i})), 1u << 30u) + ((step * (*band).rounding) >> 8u)) / step;
    var value = select(i32(size), -i32(size), cell${i} < 0);
  #if is_flat
    value = select(value, absent, is_special(bits${i}));
  #else
    arena[start + first + ${i}u * 256u] = value * i32(step);
  #end
    values[start + first + ${i}u * 256u] = value;
    all_sizes |= size;
  }
#end
  return all_sizes != 0u;
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  if thread == 0u {
    atomicStore(&has_values, 0u);
  }
  workgroupBarrier();
  let task = task_of(group.x);
  if quantise(task, thread) {
    atomicStore(&has_values, 1u);
  }
  workgroupBarrier();
  if thread == 0u && atomicLoad(&has_values) != 0u {
    atomicStore(&used[task.x * p.bands + tiles[task.y].x], 1u);
  }
}
