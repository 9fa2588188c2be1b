// f16 and bf16 are stored as bits and computed in f32, so they need no optional feature. The
// built-in packing may round either way and is undefined on overflow.

#include math_f32

fn from_half(bits: u32) -> f32 {
  let magnitude = bits & 0x7fffu;
  let bias = select(0x38000000u, 0x70000000u, magnitude >= 0x7c00u);
  let denormal = bitcast<u32>(f32(magnitude) * (1.0 / 16777216.0));
  let value = select((magnitude << 13u) + bias, denormal, magnitude < 0x400u);
  return bitcast<f32>(value | ((bits & 0x8000u) << 16u));
}

fn to_half(a: f32) -> u32 {
  let magnitude = magnitude_bits(a);
  var bits = min((magnitude + 0xfffu + ((magnitude >> 13u) & 1u) - 0x38000000u) >> 13u, 0x7c00u);
  if magnitude < 0x38800000u {
    bits = u32(round(abs(a) * 16777216.0));
  } else if is_nan_f32(a) {
    bits = 0x7e00u;
  }
  return bits | ((bitcast<u32>(a) >> 16u) & 0x8000u);
}

fn from_bfloat(bits: u32) -> f32 {
  return bitcast<f32>(bits << 16u);
}

fn to_bfloat(a: f32) -> u32 {
  let bits = bitcast<u32>(a);
  return select(bits + 0x7fffu + ((bits >> 16u) & 1u), bits | 0x400000u, is_nan_f32(a)) >> 16u;
}
