// i64 in two words, low first, so that it needs no optional feature and never loses its upper half.

fn below_zero(a: long) -> bool { return a.y >= 0x80000000u; }
fn unsigned_less(a: long, b: long) -> bool { return a.y < b.y || (a.y == b.y && a.x < b.x); }
fn doubled(a: long) -> long { return long(a.x << 1u, (a.y << 1u) | (a.x >> 31u)); }

fn equal_long(a: long, b: long) -> bool { return all(a == b); }
fn less_long(a: long, b: long) -> bool {
  return unsigned_less(a ^ long(0u, 0x80000000u), b ^ long(0u, 0x80000000u));
}
fn less_equal_long(a: long, b: long) -> bool { return !less_long(b, a); }
fn maximum_long(a: long, b: long) -> long { return select(a, b, less_long(a, b)); }
fn minimum_long(a: long, b: long) -> long { return select(b, a, less_long(a, b)); }

fn add_long(a: long, b: long) -> long { return long(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x)); }
fn subtract_long(a: long, b: long) -> long { return long(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }
fn negative_long(a: long) -> long { return subtract_long(long(), a); }
fn negated_long_if(a: long, negate: bool) -> long { return select(a, negative_long(a), negate); }
fn abs_long(a: long) -> long { return negated_long_if(a, below_zero(a)); }
fn sign_long(a: long) -> long { return negated_long_if(long(u32(any(a != long())), 0u), below_zero(a)); }

fn bitwise_and_long(a: long, b: long) -> long { return a & b; }
fn bitwise_or_long(a: long, b: long) -> long { return a | b; }
fn bitwise_xor_long(a: long, b: long) -> long { return a ^ b; }

fn left_shift_long(a: long, b: long) -> long {
  let bits = b.x & 31u;
  let near = long(a.x << bits, (a.y << bits) | ((a.x >> 1u) >> (31u - bits)));
  return select(select(near, long(0u, near.x), b.x >= 32u), long(), b.y != 0u || b.x >= 64u);
}

fn right_shift_long(a: long, b: long) -> long {
  let bits = b.x & 31u;
  let signs = u32(i32(a.y) >> 31u);
  let near = long((a.x >> bits) | ((a.y << 1u) << (31u - bits)), u32(i32(a.y) >> bits));
  return select(select(near, long(near.y, signs), b.x >= 32u), long(signs), b.y != 0u || b.x >= 64u);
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

// Truncates. Both are 0 for a divisor of 0.
fn divide_long(a: long, b: long) -> LongDivision {
  let divisor = abs_long(b);
  var quotient = abs_long(a);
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
      if !unsigned_less(rest, divisor) {
        rest = subtract_long(rest, divisor);
        quotient.x |= 1u;
      }
    }
  }
  return LongDivision(negated_long_if(quotient, below_zero(a ^ b)), negated_long_if(rest, below_zero(a)));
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

fn power_long(a: long, b: long) -> long {
  if below_zero(b) && any(abs_long(a) != long(1u, 0u)) {
    return long();
  }
  var result = long(1u, 0u);
  var base = a;
  for (var bits = b; any(bits != long()); bits = long((bits.x >> 1u) | (bits.y << 31u), bits.y >> 1u)) {
    result = select(result, multiply_long(result, base), (bits.x & 1u) != 0u);
    base = multiply_long(base, base);
  }
  return result;
}

fn u32_to_long(a: u32) -> long { return long(a, 0u); }
fn i32_to_long(a: i32) -> long { return long(u32(a), u32(a >> 31u)); }
fn long_to_u32(a: long) -> u32 { return a.x; }
fn long_to_i32(a: long) -> i32 { return i32(a.x); }

// The top 32 bits, with any that were dropped noted in the lowest, round as the whole would.
fn long_to_f32(a: long) -> f32 {
  let whole = abs_long(a);
  var magnitude = f32(whole.x);
  if whole.y != 0u {
    let spare = countLeadingZeros(whole.y);
    let top = (whole.y << spare) | ((whole.x >> 1u) >> (31u - spare)) | u32((whole.x << spare) != 0u);
    magnitude = f32(top) * bitcast<f32>((159u - spare) << 23u);
  }
  return select(magnitude, -magnitude, below_zero(a));
}

fn f32_to_long(a: f32) -> long {
  let bits = bitcast<u32>(a) & 0x7fffffffu;
  let negative = bitcast<i32>(a) < 0;
  if bits > 0x7f800000u {
    return long();
  }
  if bits >= 0x5f000000u {
    return select(long(0xffffffffu, 0x7fffffffu), long(0u, 0x80000000u), negative);
  }
  let high = floor(abs(a) * (1.0 / 4294967296.0));
  return negated_long_if(long(u32(abs(a) - high * 4294967296.0), u32(high)), negative);
}
