// Reading the cells that are to be encoded, as the bits of f32.

#include brick

// The brick's first cell stands in for those past its end.
fn input_at(at: vec4u, brick: Brick) -> u32 {
  return input[brick.first_word + select(0u, dot(at, brick.strides), at.x < brick.extent.x)];
}

// The host keeps the least and the greatest valid cell finite.
fn is_special(bits: u32) -> bool {
  let ordinal = ordinal_of(bits);
  return ordinal == i32(p.fill) || ordinal < i32(p.least) || ordinal > i32(p.greatest);
}

// The cell over 2^exponent, to the nearest integer and ties to even.
fn integer_of(bits: u32, brick: Brick) -> i32 {
  let binade = max((bits >> 23u) & 255u, 1u) - 1u;
  let significand = (bits & 0x7fffffffu) - (binade << 23u);
  // The grid is never finer than the brick's largest cell.
  let shift = u32(within(brick.exponent + 149 - i32(binade), 0, 26));
  let size = i32((2u * significand + (1u << shift) - 1u + ((significand >> shift) & 1u)) >> (shift + 1u));
  var integer = select(size, -size, bits >= 0x80000000u);
  integer = select(integer, brick.low, ordinal_of(bits) == ordinal_of(brick.least.x));
  return select(integer, brick.high, ordinal_of(bits) == ordinal_of(brick.greatest.x));
}
