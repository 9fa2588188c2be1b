// Integer functions in 32 bits, which also serve bool and the narrower types. Division by zero gives
// 0. Signed division goes through the magnitudes, because some drivers get signed `%` wrong.

fn ordered_u32(a: u32, b: u32) -> bool { return true; }
fn negative_u32(a: u32) -> u32 { return 0u - a; }
fn sign_u32(a: u32) -> u32 { return min(a, 1u); }
fn maximum_u32(a: u32, b: u32) -> u32 { return max(a, b); }
fn minimum_u32(a: u32, b: u32) -> u32 { return min(a, b); }
fn floor_divide_u32(a: u32, b: u32) -> u32 { return select(a / b, 0u, b == 0u); }
fn fmod_u32(a: u32, b: u32) -> u32 { return select(a % b, 0u, b == 0u); }
fn remainder_u32(a: u32, b: u32) -> u32 { return fmod_u32(a, b); }
fn left_shift_u32(a: u32, b: u32) -> u32 { return select(0u, a << b, b < 32u); }
fn right_shift_u32(a: u32, b: u32) -> u32 { return select(0u, a >> b, b < 32u); }

fn power_u32(a: u32, b: u32) -> u32 {
  var result = 1u;
  var base = a;
  for (var bits = b; bits != 0u; bits >>= 1u) {
    result *= select(1u, base, (bits & 1u) != 0u);
    base *= base;
  }
  return result;
}

fn ordered_i32(a: i32, b: i32) -> bool { return true; }
fn negative_i32(a: i32) -> i32 { return -a; }
fn sign_i32(a: i32) -> i32 { return sign(a); }
fn maximum_i32(a: i32, b: i32) -> i32 { return max(a, b); }
fn minimum_i32(a: i32, b: i32) -> i32 { return min(a, b); }
fn left_shift_i32(a: i32, b: i32) -> i32 { return i32(left_shift_u32(u32(a), u32(b))); }
fn right_shift_i32(a: i32, b: i32) -> i32 { return a >> min(u32(b), 31u); }

fn negated_if(a: u32, negate: bool) -> u32 {
  return select(a, 0u - a, negate);
}

fn fmod_i32(a: i32, b: i32) -> i32 {
  return i32(negated_if(fmod_u32(negated_if(u32(a), a < 0), negated_if(u32(b), b < 0)), a < 0));
}

fn remainder_i32(a: i32, b: i32) -> i32 {
  let rest = fmod_i32(a, b);
  return select(rest, rest + b, rest != 0 && (rest ^ b) < 0);
}

fn floor_divide_i32(a: i32, b: i32) -> i32 {
  let quotient = floor_divide_u32(negated_if(u32(a), a < 0), negated_if(u32(b), b < 0));
  let negative = (a ^ b) < 0;
  return i32(negated_if(quotient, negative)) - i32(negative && fmod_i32(a, b) != 0);
}

fn power_i32(a: i32, b: i32) -> i32 {
  return select(i32(power_u32(u32(a), u32(b))), 0, b < 0 && a != 1 && a != -1);
}
