// Whether a query's result is zeros, given the sum of its weights: that is 0, infinite or NaN if its
// softmax is undefined.

fn gives_zeros(total: f32) -> bool {
  return p.zero_if_undefined != 0u && (bitcast<u32>(total) & 0x7fffffffu) - 1u >= 0x7f7fffffu;
}
