// i64 in two words, low first, so that it needs no optional feature and never loses its upper half.
// Where u64 differs, its function ends in "ulong".

fn below_zero(a: long) -> bool { return a.y >= 0x80000000u; }
fn less_ulong(a: long, b: long) -> bool { return a.y < b.y || (a.y == b.y && a.x < b.x); }
fn doubled(a: long) -> long { return long(a.x << 1u, (a.y << 1u) | (a.x >> 31u)); }

fn equal_long(a: long, b: long) -> bool { return all(a == b); }
fn less_long(a: long, b: long) -> bool {
  return less_ulong(a ^ long(0u, 0x80000000u), b ^ long(0u, 0x80000000u));
}
fn less_equal_long(a: long, b: long) -> bool { return !less_long(b, a); }
fn maximum_long(a: long, b: long) -> long { return select(a, b, less_long(a, b)); }
fn minimum_long(a: long, b: long) -> long { return select(b, a, less_long(a, b)); }
fn less_equal_ulong(a: long, b: long) -> bool { return !less_ulong(b, a); }
fn maximum_ulong(a: long, b: long) -> long { return select(a, b, less_ulong(a, b)); }
fn minimum_ulong(a: long, b: long) -> long { return select(b, a, less_ulong(a, b)); }

fn add_long(a: long, b: long) -> long { return long(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x)); }
fn subtract_long(a: long, b: long) -> long { return long(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }
fn negative_long(a: long) -> long { return subtract_long(long(), a); }
fn negated_long_if(a: long, negate: bool) -> long { return select(a, negative_long(a), negate); }
fn abs_long(a: long) -> long { return negated_long_if(a, below_zero(a)); }
fn abs_ulong(a: long) -> long { return a; }
fn sign_ulong(a: long) -> long { return long(u32(any(a != long())), 0u); }
fn sign_long(a: long) -> long { return negated_long_if(sign_ulong(a), below_zero(a)); }

fn bitwise_and_long(a: long, b: long) -> long { return a & b; }
fn bitwise_or_long(a: long, b: long) -> long { return a | b; }
fn bitwise_xor_long(a: long, b: long) -> long { return a ^ b; }

fn left_shift_long(a: long, b: long) -> long {
  let bits = b.x & 31u;
  let near = long(a.x << bits, (a.y << bits) | ((a.x >> 1u) >> (31u - bits)));
  return select(select(near, long(0u, near.x), b.x >= 32u), long(), b.y != 0u || b.x >= 64u);
}

fn right_shift_ulong(a: long, b: long) -> long {
  let bits = b.x & 31u;
  let near = long((a.x >> bits) | ((a.y << 1u) << (31u - bits)), a.y >> bits);
  return select(select(near, long(near.y, 0u), b.x >= 32u), long(), b.y != 0u || b.x >= 64u);
}

fn right_shift_long(a: long, b: long) -> long {
  let signs = long(u32(i32(a.y) >> 31u));
  return right_shift_ulong(a ^ signs, b) ^ signs;
}

fn multiply_long(a: long, b: long) -> long {
  let low = vec2(a.x, b.x) & vec2(0xffffu);
  let high = vec2(a.x, b.x) >> vec2(16u);
  let middle = high.x * low.y + ((low.x * low.y) >> 16u);
  let carry = high.x * high.y + (middle >> 16u) + ((low.x * high.y + (middle & 0xffffu)) >> 16u);
  return long(a.x * b.x, carry + a.x * b.y + a.y * b.x);
}

struct LongDivision {
  quotient: long,
  rest: long,
}

// Both are 0 for a divisor of 0. The rest has no more bits than were taken, so it never overflows.
fn divide_ulong(a: long, divisor: long) -> LongDivision {
  var quotient = a;
  var rest = long();
  if all(divisor == long()) {
    quotient = long();
  } else if (quotient.y | divisor.y) == 0u {
    rest.x = quotient.x % divisor.x;
    quotient.x /= divisor.x;
  } else {
    for (var bit = 0u; bit < 64u; bit++) {
      rest = doubled(rest) | long(quotient.y >> 31u, 0u);
      quotient = doubled(quotient);
      if !less_ulong(rest, divisor) {
        rest = subtract_long(rest, divisor);
        quotient.x |= 1u;
      }
    }
  }
  return LongDivision(quotient, rest);
}

fn fmod_ulong(a: long, b: long) -> long { return divide_ulong(a, b).rest; }
fn remainder_ulong(a: long, b: long) -> long { return fmod_ulong(a, b); }
fn floor_divide_ulong(a: long, b: long) -> long { return divide_ulong(a, b).quotient; }

// Truncates.
fn divide_long(a: long, b: long) -> LongDivision {
  let sizes = divide_ulong(abs_long(a), abs_long(b));
  return LongDivision(negated_long_if(sizes.quotient, below_zero(a ^ b)), negated_long_if(sizes.rest, below_zero(a)));
}

fn rounds_down(rest: long, b: long) -> bool {
  return any(rest != long()) && below_zero(rest ^ b);
}

fn fmod_long(a: long, b: long) -> long { return divide_long(a, b).rest; }

fn remainder_long(a: long, b: long) -> long {
  let rest = fmod_long(a, b);
  return select(rest, add_long(rest, b), rounds_down(rest, b));
}

fn floor_divide_long(a: long, b: long) -> long {
  let division = divide_long(a, b);
  return subtract_long(division.quotient, long(u32(rounds_down(division.rest, b)), 0u));
}

fn power_ulong(a: long, b: long) -> long {
  var result = long(1u, 0u);
  var base = a;
  for (var bits = b; any(bits != long()); bits = long((bits.x >> 1u) | (bits.y << 31u), bits.y >> 1u)) {
    result = select(result, multiply_long(result, base), (bits.x & 1u) != 0u);
    base = multiply_long(base, base);
  }
  return result;
}

fn power_long(a: long, b: long) -> long {
  return select(power_ulong(a, b), long(), below_zero(b) && any(abs_long(a) != long(1u, 0u)));
}

fn u32_to_long(a: u32) -> long { return long(a, 0u); }
fn i32_to_long(a: i32) -> long { return long(u32(a), u32(a >> 31u)); }
fn long_to_u32(a: long) -> u32 { return a.x; }
fn long_to_i32(a: long) -> i32 { return i32(a.x); }

// The top 32 bits, with any that were dropped noted in the lowest, round as the whole would.
fn ulong_to_f32(whole: long) -> f32 {
  var magnitude = f32(whole.x);
  if whole.y != 0u {
    let spare = countLeadingZeros(whole.y);
    let top = (whole.y << spare) | ((whole.x >> 1u) >> (31u - spare)) | u32((whole.x << spare) != 0u);
    magnitude = f32(top) * bitcast<f32>((159u - spare) << 23u);
  }
  return magnitude;
}

fn long_to_f32(a: long) -> f32 {
  let magnitude = ulong_to_f32(abs_long(a));
  return select(magnitude, -magnitude, below_zero(a));
}

// The bits of NaN and of the negative floats are above those of infinity.
fn f32_to_ulong(a: f32) -> long {
  let bits = bitcast<u32>(a);
  if bits >= 0x5f800000u {
    return select(long(0xffffffffu), long(), bits > 0x7f800000u);
  }
  let high = floor(a * (1.0 / 4294967296.0));
  return long(u32(a - high * 4294967296.0), u32(high));
}

fn f32_to_long(a: f32) -> long {
  let negative = bitcast<i32>(a) < 0;
  let magnitude = f32_to_ulong(bitcast<f32>(bitcast<u32>(a) & 0x7fffffffu));
  if below_zero(magnitude) {
    return select(long(0xffffffffu, 0x7fffffffu), long(0u, 0x80000000u), negative);
  }
  return negated_long_if(magnitude, negative);
}
