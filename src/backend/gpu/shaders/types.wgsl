// What every kernel starts with. Sizes and positions are u32 throughout: a negative stride wraps
// and comes out right, one comparison checks both ends of a range, and signed `%`, which some
// drivers get wrong, never appears. A quad is four neighbouring elements.

// An i64 or a u64, as its low and high words.
alias long = vec2u;

fn groups_for(count: u32, step: u32) -> u32 {
  return (count + step - 1u) / step;
}

// WGSL refuses a constant that is infinite or NaN, but a call is not a constant.
fn from_bits(bits: u32) -> f32 {
  return bitcast<f32>(bits);
}
