// Turns a brick's integers into f32, or copies cells that are ready, and writes those that lie in
// the window to their places in it. Nothing is rounded, so every GPU gives the same bits.

#include brick

// integer × 2^exponent, which the host has found to be an f32.
fn float_bits(integer: i32, exponent: i32) -> u32 {
  let size = u32(abs(integer));
  let normal = bitcast<i32>(f32(size)) + (exponent << 23u);
  let bits = select(u32(normal), size << (u32(exponent + 149) & 31u), normal < 0x800000 || size == 0u);
  return bits | (u32(integer) & 0x80000000u);
}

fn cell_of(distance: i32, brick: Brick) -> u32 {
  let integer = within(distance + brick.centre, brick.low, brick.high);
  var bits = float_bits(integer + i32(integer == brick.avoided), brick.exponent);
  let spare = brick.step >> 1u;
  if ordinal_of(brick.least.x) > -beyond {
    bits = select(bits, brick.least.y, ordinal_of(bits) < ordinal_of(brick.least.y));
    bits = select(bits, brick.least.x, integer <= brick.low + spare);
  }
  if ordinal_of(brick.greatest.x) < beyond {
    bits = select(bits, brick.greatest.y, ordinal_of(bits) > ordinal_of(brick.greatest.y));
    bits = select(bits, brick.greatest.x, integer >= brick.high - spare);
  }
  return bits;
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let task = task_of(group.x);
  let brick = bricks[task.x];
  let first = first_cell(task, thread);
#if is_coded
  #for i 8
  let position${i} = task.x * p.arena_cells + min(first + ${i}u * 256u, p.arena_cells - 1u);
  let distance${i} = integers[position${i}];
    #if has_masks
  let special${i} = min(u32(masks[position${i}]), brick.specials);
    #end
  #end
#end
  var at = coordinates_of(first, brick.extent);
#for i 8
  if at.x < brick.extent.x && all(at + brick.origin < p.window) {
  #if is_coded
    var bits = cell_of(distance${i}, brick);
    #if has_masks
    if special${i} != 0u {
      bits = stream[brick.first_word + special${i} - 1u];
    }
    #end
  #else
    let bits = stream[brick.first_word + dot(at, brick.strides)];
  #end
    output[row_of(at + brick.origin, p.window) * p.window.w + at.w + brick.origin.w] = bits;
  }
  at = hopped(at, brick);
#end
}
