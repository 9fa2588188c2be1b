// f32 functions where WGSL's own are undefined, inexact or missing. A shader may assume that there
// is no NaN or infinity, so those are recognised by their bits.

fn magnitude_bits(a: f32) -> u32 {
  return bitcast<u32>(a) & 0x7fffffffu;
}

fn with_sign_of(magnitude: f32, a: f32) -> f32 {
  return bitcast<f32>(magnitude_bits(magnitude) | (bitcast<u32>(a) & 0x80000000u));
}

fn is_nan_f32(a: f32) -> bool { return magnitude_bits(a) > 0x7f800000u; }
fn is_inf_f32(a: f32) -> bool { return magnitude_bits(a) == 0x7f800000u; }
fn ordered_f32(a: f32, b: f32) -> bool { return !is_nan_f32(a) && !is_nan_f32(b); }
fn negative_f32(a: f32) -> f32 { return bitcast<f32>(bitcast<u32>(a) ^ 0x80000000u); }
fn sign_f32(a: f32) -> f32 { return select(sign(a), a, is_nan_f32(a)); }

// A maximum and a minimum compare bits, since pools and scatters start them from an infinity. Of two
// negative floats, the larger has the lower bits.
fn is_above(a: i32, b: i32) -> bool { return (a > b) != ((a & b) < 0); }

// `b` if `takes_b`, else `a`; but a NaN before either.
fn either_or_nan(a: i32, b: i32, takes_b: bool) -> i32 {
  return select(a, b, ((b & 0x7fffffff) > 0x7f800000) | (((a & 0x7fffffff) <= 0x7f800000) & takes_b));
}

fn maximum_bits(a: i32, b: i32) -> i32 { return either_or_nan(a, b, is_above(b, a)); }
fn minimum_bits(a: i32, b: i32) -> i32 { return either_or_nan(a, b, is_above(a, b)); }
fn maximum_f32(a: f32, b: f32) -> f32 { return bitcast<f32>(maximum_bits(bitcast<i32>(a), bitcast<i32>(b))); }
fn minimum_f32(a: f32, b: f32) -> f32 { return bitcast<f32>(minimum_bits(bitcast<i32>(a), bitcast<i32>(b))); }

fn f32_to_i32(a: f32) -> i32 {
  return select(select(i32(a), 0x7fffffff, a >= 2147483648.0), 0, is_nan_f32(a));
}

fn f32_to_u32(a: f32) -> u32 {
  return select(select(u32(max(a, 0.0)), 0xffffffffu, a >= 4294967296.0), 0u, is_nan_f32(a));
}

// log((1 + s) / (1 - s)), for a small s.
fn log_of_ratio(s: f32) -> f32 {
  let t = s * s;
  return 2.0 * s * (1.0 + t * (1.0 / 3.0 + t * (0.2 + t * (1.0 / 7.0 + t * (1.0 / 9.0)))));
}

// The built-in has a fixed absolute error, which swamps results near 0.
fn log_f32(a: f32) -> f32 {
  return select(log(a), log_of_ratio((a - 1.0) / (a + 1.0)), bitcast<u32>(a) - 0x3f300000u < 0x00900000u);
}

// A power of two gives its exponent exactly.
fn log2_f32(a: f32) -> f32 {
  let bits = bitcast<u32>(a);
  let is_power = (bits & 0x807fffffu) == 0u && bits - 1u < 0x7f000000u;
  return select(log_f32(a) * 1.442695041, f32(i32(bits >> 23u) - 127), is_power);
}

// So does a power of ten, as far as f32 holds them.
fn log10_f32(a: f32) -> f32 {
  let estimate = log_f32(a) * 0.4342944819;
  let whole = round(estimate);
  var power = 1.0;
  for (var digits = 1.0; digits <= 10.0; digits += 1.0) {
    power *= select(1.0, 10.0, digits <= whole);
  }
  return select(estimate, whole, bitcast<u32>(a) == bitcast<u32>(power));
}

fn nextafter_f32(a: f32, b: f32) -> f32 {
  let here = bitcast<u32>(a);
  let goal = bitcast<u32>(b);
  var next = select(here - 1u, here + 1u, (here ^ goal) < 0x80000000u && goal > here);
  next = select(next, (goal & 0x80000000u) | 1u, (here << 1u) == 0u);
  next = select(next, goal, here == goal || ((here | goal) << 1u) == 0u);
  return bitcast<f32>(select(0x7fc00000u, next, ordered_f32(a, b)));
}

fn log1p_f32(a: f32) -> f32 {
  return select(log(a + 1.0), log_of_ratio(a / (a + 2.0)), abs(a) < 0.3125);
}

fn expm1_f32(a: f32) -> f32 {
  let tail = 1.0 / 24.0 + a * (1.0 / 120.0 + a * (1.0 / 720.0 + a * (1.0 / 5040.0)));
  return select(exp(a) - 1.0, a * (1.0 + a * (0.5 + a * (1.0 / 6.0 + a * tail))), abs(a) < 0.35);
}

fn sigmoid_f32(a: f32) -> f32 {
  let small = exp(-abs(a));
  return select(1.0, small, a < 0.0) / (1.0 + small);
}

fn tanh_f32(a: f32) -> f32 {
  let small = exp(-2.0 * abs(a));
  let t = a * a;
  let near = a * (1.0 + t * (-1.0 / 3.0 + t * (2.0 / 15.0 + t * (-17.0 / 315.0 + t * (62.0 / 2835.0)))));
  return select(with_sign_of((1.0 - small) / (1.0 + small), a), near, abs(a) < 0.25);
}

// For t of 0 or more, within 1e-7: a minimax fit of its logarithm, which goes on falling.
fn erfc_positive(given: f32) -> f32 {
  // Past 16 the result is 0, and the polynomial could overflow. The bits are compared, since a driver
  // turns a comparison of the floats into a minimum, which loses a NaN.
  let bits = bitcast<u32>(given);
  let t = select(given, 16.0, bits > 0x41800000u && bits <= 0x7f800000u);
  let tail = -1.41068282e-3 + t * (-4.87582545e-4 + t * (1.41000204e-4 + t * -1.14750294e-5));
  return exp(t * (-1.12838393 + t * (-0.636537797 + t * (-0.10323225 + t * (2.03170653e-2 + t * tail)))));
}

fn erf_f32(a: f32) -> f32 {
  let t = a * a;
  let series = 1.0 + t * (-1.0 / 3.0 + t * (0.1 + t * (-1.0 / 42.0 + t * (1.0 / 216.0 - t * (1.0 / 1320.0)))));
  return select(with_sign_of(1.0 - erfc_positive(abs(a)), a), 1.12837917 * a * series, abs(a) < 0.5);
}

fn gelu_f32(a: f32) -> f32 {
  let tail = 0.5 * erfc_positive(abs(a) * 0.707106781);
  return a * select(1.0 - tail, tail, a < 0.0);
}

fn gelu_tanh_f32(a: f32) -> f32 {
  return a * sigmoid_f32(a * (1.59576912 + 0.0713548163 * a * a));
}

// Word `index` of the bits of 1 / 2π, after two words of zeros.
fn turn_word(index: u32) -> u32 {
  switch index {
    case 2u: { return 0x28be60dbu; }
    case 3u: { return 0x9391054au; }
    case 4u: { return 0x7f09d5f4u; }
    case 5u: { return 0x7d4d3770u; }
    case 6u: { return 0x36d8a566u; }
    case 7u: { return 0x4f10e410u; }
    default: { return 0u; }
  }
}

// |a| as a fraction of a turn, in units of 2^-32, for |a| of 2^-41 or more. The built-in sin loses
// all accuracy for large angles. Integers reduce any angle exactly, with or without a fused
// multiply-add: the significand times those bits of 1 / 2π that its exponent leaves fractional.
fn turns_of(a: f32) -> u32 {
  let significand = (magnitude_bits(a) & 0x7fffffu) | 0x800000u;
  let skipped = (magnitude_bits(a) >> 23u) - 86u;
  let word = skipped >> 5u;
  let shift = skipped & 31u;
  // Nearly all angles need only the first words, which are then constants.
  var words = select(vec3(0u, 0u, turn_word(2u)), vec3(0u, turn_word(2u), turn_word(3u)), word == 1u);
  if word > 1u {
    words = vec3(turn_word(word), turn_word(word + 1u), turn_word(word + 2u));
  }
  let window = (words.xy << vec2(shift)) | ((words.yz >> vec2(1u)) >> vec2(31u - shift));
  let top = significand >> 8u;
  let carried = ((top * (window.y >> 16u)) >> 8u) + ((top * (window.y & 0xffffu)) >> 24u)
      + (((significand & 0xffu) * (window.y >> 16u)) >> 16u);
  return significand * window.x + carried + 1u;
}

// sin(|a| + quarters * π / 2)
fn shifted_sine(a: f32, quarters: u32) -> f32 {
  var r = abs(a);
  var quadrant = quarters;
  if magnitude_bits(a) > 0x3f490fdbu {
    let turns = turns_of(a);
    let nearest = (turns + 0x20000000u) >> 30u;
    r = f32(bitcast<i32>(turns - (nearest << 30u))) * 1.46291808e-9;
    quadrant += nearest;
  }
  let t = r * r;
  let sine = r + r * t * (-1.0 / 6.0 + t * (1.0 / 120.0 + t * (-1.0 / 5040.0 + t * (1.0 / 362880.0))));
  let cosine = 1.0 + t * (-0.5 + t * (1.0 / 24.0 + t * (-1.0 / 720.0 + t * (1.0 / 40320.0))));
  let value = select(sine, cosine, (quadrant & 1u) != 0u);
  let result = select(value, negative_f32(value), (quadrant & 2u) != 0u);
  return select(result, from_bits(0x7fc00000u), magnitude_bits(a) >= 0x7f800000u);
}

fn sin_f32(a: f32) -> f32 { return shifted_sine(a, (bitcast<u32>(a) >> 31u) * 2u); }
fn cos_f32(a: f32) -> f32 { return shifted_sine(a, 1u); }

// The built-in may be off by 4096 units in the last place. Turned back by an eighth or a quarter of
// a turn, the angle is small enough for its series.
fn arctan_f32(a: f32) -> f32 {
  let size = abs(a);
  let middle = size > 0.414213562;
  let steep = size > 2.41421356;
  let s = select(select(size, size - 1.0, middle), -1.0, steep) / select(select(1.0, size + 1.0, middle), min(size, 1e30), steep);
  let t = s * s;
  let tail = 1.0 / 9.0 + t * (-1.0 / 11.0 + t * (1.0 / 13.0 - t * (1.0 / 15.0)));
  let series = 1.0 + t * (-1.0 / 3.0 + t * (0.2 + t * (-1.0 / 7.0 + t * tail)));
  let angle = s * series + select(select(0.0, 0.785398163, middle), 1.57079633, steep);
  return select(with_sign_of(angle, a), a, is_nan_f32(a));
}

fn arctan2_f32(a: f32, b: f32) -> f32 {
  let rise = magnitude_bits(a);
  let run = magnitude_bits(b);
  let slope = bitcast<f32>(min(rise, run)) / bitcast<f32>(max(rise, run));
  let shallow = arctan_f32(select(slope, f32(rise != 0u), rise == run));
  let acute = select(shallow, 1.57079633 - shallow, rise > run);
  let angle = select(acute, 3.14159265 - acute, bitcast<i32>(b) < 0);
  return select(from_bits(0x7fc00000u), with_sign_of(angle, a), ordered_f32(a, b));
}

fn power_f32(a: f32, b: f32) -> f32 {
  if magnitude_bits(b) == 0u || bitcast<u32>(a) == 0x3f800000u {
    return 1.0;
  }
  let whole = floor(b) == b;
  let negative = bitcast<i32>(a) < 0;
  let extreme = magnitude_bits(a) == 0u || is_inf_f32(a);
  if !ordered_f32(a, b) || (negative && !whole && !extreme) {
    return from_bits(0x7fc00000u);
  }
  var magnitude = exp(b * log_f32(abs(a)));
  if extreme {
    magnitude = from_bits(select(0u, 0x7f800000u, is_inf_f32(a) == (b > 0.0)));
  } else if abs(a) == 1.0 {
    magnitude = 1.0;
  }
  let odd = whole && floor(b * 0.5) != b * 0.5;
  return select(magnitude, negative_f32(magnitude), negative && odd);
}

// Exact, by long division of the significands, since the GPU's quotient is not.
fn fmod_f32(a: f32, b: f32) -> f32 {
  let bits = vec2(magnitude_bits(a), magnitude_bits(b));
  if bits.x >= 0x7f800000u || bits.y == 0u || is_nan_f32(b) {
    return from_bits(0x7fc00000u);
  }
  if bits.x < bits.y {
    return a;
  }
  let exponents = max(bits >> vec2(23u), vec2(1u));
  let significands = bits - ((exponents - vec2(1u)) << vec2(23u));
  var rest = significands.x % significands.y;
  for (var left = exponents.x - exponents.y; left > 0u; left -= min(left, 8u)) {
    rest = (rest << min(left, 8u)) % significands.y;
  }
  return with_sign_of(f32(rest) * (1.0 / 8388608.0) * bitcast<f32>(exponents.y << 23u), a);
}

fn crosses_zero(rest: f32, b: f32) -> bool {
  return rest != 0.0 && (rest < 0.0) != (b < 0.0);
}

fn remainder_f32(a: f32, b: f32) -> f32 {
  let rest = fmod_f32(a, b);
  return with_sign_of(select(rest, rest + b, crosses_zero(rest, b)), b);
}

fn floor_divide_f32(a: f32, b: f32) -> f32 {
  let rest = fmod_f32(a, b);
  return select(round((a - rest) / b) - f32(crosses_zero(rest, b)), a / b, b == 0.0);
}
