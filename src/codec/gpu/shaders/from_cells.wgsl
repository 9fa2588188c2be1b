// Gathers each brick's cells into an arena: as they are, as the entries of its mask, or as what the
// wavelet transforms, with special cells absent.

#include input

fn converted(bits: u32, index: u32, brick: Brick) -> i32 {
#if gives_mask
  var entry = 0u;
  if is_special(bits) {
    entry = 1u;
    while entry < brick.specials && specials[index * 16u + entry - 1u] != bits {
      entry++;
    }
  }
  return i32(entry);
#else
  #if gives_integers
  // A brick without a range may have no cell to bridge its gaps from.
  let gap = select(absent, 0, brick.low == brick.high);
  return select(integer_of(bits, brick) - brick.centre, gap, is_special(bits));
  #else
  return i32(bits);
  #end
#end
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let task = task_of(group.x);
  let brick = bricks[task.x];
  let first = first_cell(task, thread);
  var at = coordinates_of(first, brick.extent);
#for i 8
  let bits${i} = input_at(at, brick);
  at = hopped(at, brick);
#end
#for i 8
  if first + ${i}u * 256u < cells_of(brick.extent) {
    arena[task.x * p.arena_cells + first + ${i}u * 256u] = converted(bits${i}, task.x, brick);
  }
#end
}
