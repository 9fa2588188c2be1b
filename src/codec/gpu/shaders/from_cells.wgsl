// Gathers each brick's cells into an arena: as they are, or as integers relative to the grid's
// centre, or as the steps by which the arena's inverse transform misses them. A thread has a cell.

#include brick

// The f32 with these bits over 2^exponent, to the nearest integer and ties to even.
fn integer_of(bits: u32, exponent: i32) -> i32 {
  let binade = max((bits >> 23u) & 255u, 1u) - 1u;
  let significand = (bits & 0x7fffffffu) - (binade << 23u);
  // The grid is never finer than the brick's largest cell.
  let shift = u32(within(exponent + 149 - i32(binade), 0, 26));
  let size = i32((2u * significand + (1u << shift) - 1u + ((significand >> shift) & 1u)) >> (shift + 1u));
  return select(size, -size, bits >= 0x80000000u);
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let task = task_of(group.x, thread);
  let brick = &bricks[task.x];
  let at = coordinates_of(task.y, (*brick).extent);
  if at.x >= (*brick).extent.x {
    return;
  }
  let bits = input[(*brick).first_word + dot(at, (*brick).strides)];
  let position = task.x * p.arena_cells + task.y;
#if copies
  arena[position] = i32(bits);
#else
  var integer = integer_of(bits, (*brick).exponent);
  integer = select(integer, (*brick).low, ordinal_of(bits) == ordinal_of((*brick).least.x));
  integer = select(integer, (*brick).high, ordinal_of(bits) == ordinal_of((*brick).greatest.x));
  #if compares
  let error = integer - within(arena[position] + (*brick).centre, (*brick).low, (*brick).high);
  let step = u32((*brick).step);
  arena[position] = sign(error) * i32((u32(abs(error)) + step / 2u) / step);
  #else
  arena[position] = integer - (*brick).centre;
  #end
#end
}
