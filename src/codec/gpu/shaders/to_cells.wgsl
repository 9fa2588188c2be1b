// Turns a brick's integers into f32, or copies cells that are ready, and writes those that lie in
// the window to their places in it. A thread has a cell. No floating-point instruction is used.

#include brick

// integer × 2^exponent, which the host has found to be an f32.
fn float_bits(integer: i32, exponent: i32) -> u32 {
  let size = u32(abs(integer));
  let top = firstLeadingBit(size | 1u);
  let binade = exponent + i32(top) + 126;
  let normal = (u32(binade) << 23u) + ((size << (31u - top)) >> 8u);
  let bits = select(normal, size << (u32(exponent + 149) & 31u), binade < 0);
  return select(bits | (u32(integer) & 0x80000000u), 0u, integer == 0);
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let task = task_of(group.x, thread);
  let brick = &bricks[task.x];
  let extent = (*brick).extent;
  let at = coordinates_of(task.y, extent);
  let place = at + (*brick).origin;
  if at.x >= extent.x || any(place >= p.window) {
    return;
  }
#if is_coded
  let position = task.x * p.arena_cells + task.y;
  let integer = within(integers[position] + (*brick).centre, (*brick).low, (*brick).high);
  var bits = float_bits(integer + i32(integer == (*brick).avoided), (*brick).exponent);
  let least = (*brick).least;
  let greatest = (*brick).greatest;
  let spare = (*brick).step >> 1u;
  bits = select(bits, least.y, ordinal_of(bits) < ordinal_of(least.y));
  bits = select(bits, least.x, ordinal_of(least.x) > -beyond && integer <= (*brick).low + spare);
  bits = select(bits, greatest.y, ordinal_of(bits) > ordinal_of(greatest.y));
  bits = select(bits, greatest.x, ordinal_of(greatest.x) < beyond && integer >= (*brick).high - spare);
  #if has_masks
  let special = min(u32(masks[position]), (*brick).specials);
  if special != 0u {
    bits = stream[(*brick).first_word + special - 1u];
  }
  #end
#else
  let bits = stream[(*brick).first_word + dot(at, (*brick).strides)];
#end
  output[row_of(place, p.window) * p.window.w + place.w] = bits;
}
