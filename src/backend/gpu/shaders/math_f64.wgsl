// f64 functions. Vulkan has only arithmetic, roots and rounding for them. The polynomials are
// Chebyshev fits, each well within a rounding. Nothing relies on a fused multiply-add, which a
// driver may split: a product that must be exact has factors with short significands.

const LN2_HIGH = 0.6931471803691238lf;
const LN2_LOW = 1.9082149292705877e-10lf;
const HALF_PI = 1.5707963267948966lf;

fn words_of(a: f64) -> vec2u { return vec2(u32(bitcast<u64>(a)), u32(bitcast<u64>(a) >> 32u)); }
fn from_words(low: u32, high: u32) -> f64 { return bitcast<f64>(u64(low) | (u64(high) << 32u)); }
fn nan_f64() -> f64 { return from_words(0u, 0x7ff80000u); }
fn infinity_f64() -> f64 { return from_words(0u, 0x7ff00000u); }

// The same value, which the compiler cannot tell. It would regroup the sums that recover a
// rounding error, and so lose that.
fn opaque_f64(a: f64) -> f64 { return from_words(words_of(a).x ^ (p.first_group >> 31u), words_of(a).y); }

// The magnitude's high word, made odd if the low one has a bit. It orders zero, infinity and NaN.
fn size_word(a: f64) -> u32 { return (words_of(a).y & 0x7fffffffu) | u32(words_of(a).x != 0u); }
fn has_sign(a: f64) -> bool { return words_of(a).y >= 0x80000000u; }
fn is_zero_f64(a: f64) -> bool { return size_word(a) == 0u; }
fn is_finite_f64(a: f64) -> bool { return size_word(a) < 0x7ff00000u; }
fn is_inf_f64(a: f64) -> bool { return size_word(a) == 0x7ff00000u; }
fn is_nan_f64(a: f64) -> bool { return size_word(a) > 0x7ff00000u; }
fn ordered_f64(a: f64, b: f64) -> bool { return !is_nan_f64(a) && !is_nan_f64(b); }

fn negated_f64_if(a: f64, negate: bool) -> f64 { return from_words(words_of(a).x, words_of(a).y ^ (u32(negate) << 31u)); }
fn negative_f64(a: f64) -> f64 { return negated_f64_if(a, true); }
fn with_sign_of_f64(a: f64, b: f64) -> f64 { return negated_f64_if(a, has_sign(a) != has_sign(b)); }
fn sign_f64(a: f64) -> f64 { return select(select(with_sign_of_f64(1, a), 0, is_zero_f64(a)), a, is_nan_f64(a)); }
fn maximum_f64(a: f64, b: f64) -> f64 { return select(a, b, is_nan_f64(b) || (!is_nan_f64(a) && b > a)); }
fn minimum_f64(a: f64, b: f64) -> f64 { return select(a, b, is_nan_f64(b) || (!is_nan_f64(a) && b < a)); }

// Lavapipe's own is wrong for halves, and from 2^24 on.
fn round_f64(a: f64) -> f64 {
  let below = floor(a);
  let rest = a - below;
  let is_odd = floor(below * 0.5) != below * 0.5;
  return with_sign_of_f64(below + f64(rest > 0.5 || (rest == 0.5 && is_odd)), a);
}

fn nextafter_f64(a: f64, b: f64) -> f64 {
  let here = words_of(a);
  let up = from_words(here.x + 1u, here.y + u32(here.x == 0xffffffffu));
  let down = from_words(here.x - 1u, here.y - u32(here.x == 0u));
  let next = select(select(down, up, (b > a) != has_sign(a)), with_sign_of_f64(from_words(1u, 0u), b), is_zero_f64(a));
  return select(nan_f64(), select(next, b, a == b), ordered_f64(a, b));
}

// Conversions. A float becomes an integer by truncation, with saturation and 0 for NaN.

// A driver may flush f32's subnormal numbers, so those go through their bits.
fn f32_to_f64(a: f32) -> f64 {
  let bits = bitcast<u32>(a);
  let tiny = negated_f64_if(f64(bits & 0x7fffffu) * 1.401298464324817e-45lf, bits >= 0x80000000u);
  return select(f64(a), tiny, (bits & 0x7f800000u) == 0u);
}

fn f64_to_f32(a: f64) -> f32 {
  let tiny = u32(round_f64(min(abs(a), 1.1754943508222875e-38lf) * 7.1362384635298e44lf)) | (words_of(a).y & 0x80000000u);
  return bitcast<f32>(select(bitcast<u32>(f32(a)), tiny, size_word(a) < 0x38100000u));
}

fn truncated_between(a: f64, low: f64, high: f64) -> f64 { return select(clamp(trunc(a), low, high), 0, is_nan_f64(a)); }
fn f64_to_i32(a: f64) -> i32 { return i32(truncated_between(a, -2147483648.0lf, 2147483647.0lf)); }
fn f64_to_u32(a: f64) -> u32 { return u32(truncated_between(a, 0, 4294967295.0lf)); }
fn ulong_to_f64(a: long) -> f64 { return f64(a.y) * 4294967296.0lf + f64(a.x); }
fn long_to_f64(a: long) -> f64 { return f64(bitcast<i32>(a.y)) * 4294967296.0lf + f64(a.x); }

fn f64_to_ulong(a: f64) -> long {
  let high = f64_to_u32(a * (1.0lf / 4294967296.0lf));
  return long(f64_to_u32(a - f64(high) * 4294967296.0lf), high);
}

fn f64_to_long(a: f64) -> long {
  let size = f64_to_ulong(abs(a));
  if size.y >= 0x80000000u {
    return select(long(0xffffffffu, 0x7fffffffu), long(0u, 0x80000000u), has_sign(a));
  }
  return select(size, long(0u - size.x, ~size.y + u32(size.x == 0u)), has_sign(a));
}

// Exponentials and logarithms

// The first 26 bits of the significand, so that the product of two such numbers is exact.
fn leading_half(a: f64) -> f64 { return from_words(words_of(a).x & 0xf8000000u, words_of(a).y); }
fn two_to(exponent: i32) -> f64 { return from_words(0u, u32(exponent + 1023) << 20u); }

fn scaled(a: f64, exponent: i32) -> f64 {
  let half = exponent >> 1u;
  return opaque_f64(a * two_to(half)) * two_to(exponent - half);
}

// A finite magnitude other than zero is `fraction`, from 1 to under 2, times 2^exponent.
struct Binary {
  fraction: f64,
  exponent: i32,
}

fn binary_of(a: f64) -> Binary {
  let is_subnormal = size_word(a) < 0x00100000u;
  let words = words_of(select(a, a * 0x1p54lf, is_subnormal));
  let exponent = i32(extractBits(words.y, 20u, 11u)) - select(1023, 1077, is_subnormal);
  return Binary(from_words(words.x, (words.y & 0xfffffu) | 0x3ff00000u), exponent);
}

// e^(high + low) is (1 + fraction) 2^exponent. Past the range of f64, it still over- or underflows.
fn exponential_parts(high: f64, low: f64) -> Binary {
  let bounded = clamp(high + low, -800, 800);
  let k = floor(bounded * 1.4426950408889634lf + 0.5);
  let rest = opaque_f64(high - k * LN2_HIGH) + opaque_f64(low - k * LN2_LOW);
  let r = select(0, rest, abs(bounded) < 800);
  var tail = 2.755725282451307e-06lf + r * (2.7557269364682903e-07lf + r * (2.5106278405514902e-08lf + r * 2.0916329602069553e-09lf));
  tail = 0.0013888888888882434lf + r * (0.00019841269876871598lf + r * (2.4801587329336958e-05lf + r * tail));
  tail = 0.1666666666666667lf + r * (0.04166666666666667lf + r * (0.008333333333325543lf + r * tail));
  tail = 0.5lf + r * tail;
  return Binary(r + opaque_f64(r * r * tail), i32(k));
}

fn exp_of_sum(high: f64, low: f64) -> f64 {
  let parts = exponential_parts(high, low);
  return scaled(1 + opaque_f64(parts.fraction), parts.exponent);
}

fn exp_f64(a: f64) -> f64 { return select(exp_of_sum(a, 0), a, is_nan_f64(a)); }

fn expm1_f64(a: f64) -> f64 {
  let parts = exponential_parts(max(a, -40), 0);
  let lead = opaque_f64(1 - two_to(-min(parts.exponent, 60)));
  return select(scaled(lead + opaque_f64(parts.fraction), parts.exponent), a, is_nan_f64(a) || is_zero_f64(a));
}

// With a fraction between the roots of a half and of two.
fn centred_binary_of(a: f64) -> Binary {
  let parts = binary_of(a);
  let is_large = parts.fraction > 1.4142135623730951lf;
  return Binary(parts.fraction * select(1.0lf, 0.5lf, is_large), parts.exponent + i32(is_large));
}

// log((1 + s) / (1 - s)) is 2 s + 2 s³ / 3, plus s times this of s².
fn log_tail(z: f64) -> f64 {
  var tail = 0.15384594791762352lf + z * (0.13334813971292003lf + z * (0.11705988156500907lf + z * 0.11725771221811145lf));
  tail = 0.2857142857142938lf + z * (0.2222222222164882lf + z * (0.1818181833699257lf + z * tail));
  tail = 0.4lf + z * tail;
  return z * z * tail;
}

fn log_near_one(fraction: f64) -> f64 {
  let f = opaque_f64(fraction - 1);
  let s = f / (2 + f);
  return f - opaque_f64(s * (f - (s * s * (2.0lf / 3) + log_tail(s * s))));
}

// `value`, unless a logarithm of `a` is not finite.
fn log_or_limit(a: f64, value: f64) -> f64 {
  let of_positive = select(a, value, is_finite_f64(a));
  return select(select(of_positive, nan_f64(), has_sign(a)), negative_f64(infinity_f64()), is_zero_f64(a));
}

fn log_f64(a: f64) -> f64 {
  let parts = centred_binary_of(a);
  let k = f64(parts.exponent);
  return log_or_limit(a, opaque_f64(k * LN2_HIGH) + opaque_f64(log_near_one(parts.fraction) + k * LN2_LOW));
}

fn log2_f64(a: f64) -> f64 {
  let parts = centred_binary_of(a);
  return log_or_limit(a, f64(parts.exponent) + log_near_one(parts.fraction) * 1.4426950408889634lf);
}

// A power of ten gives its exponent exactly, as far as f64 holds them.
fn log10_f64(a: f64) -> f64 {
  let estimate = log_f64(a) * 0.4342944819032518lf;
  let whole = round_f64(estimate);
  var power = 1.0lf;
  for (var digits = 1; digits <= 22; digits++) {
    power *= select(1.0lf, 10.0lf, f64(digits) <= whole);
  }
  return select(estimate, whole, all(words_of(a) == words_of(power)));
}

fn log1p_f64(a: f64) -> f64 {
  let sum = opaque_f64(1 + a);
  let lost = (a - opaque_f64(sum - 1)) / sum;
  return select(log_f64(sum) + select(0, lost, is_finite_f64(sum) && !is_zero_f64(sum)), a, is_zero_f64(a));
}

// |a|^b, for finite numbers and an `a` other than zero. The logarithm is carried in two parts, since
// `b` magnifies its error.
fn finite_power(a: f64, b: f64) -> f64 {
  let parts = centred_binary_of(a);
  let k = f64(parts.exponent);
  if parts.fraction == 1 && floor(b) == b {
    return scaled(1, i32(clamp(k * b, -1100, 1100)));
  }
  let f = opaque_f64(parts.fraction - 1);
  let divisor = opaque_f64(parts.fraction + 1);
  let s = leading_half(f / divisor);
  let divisor_low = parts.fraction - opaque_f64(leading_half(divisor) - 1);
  let s_low = (opaque_f64(f - s * leading_half(divisor)) - s * divisor_low) / divisor;
  let z = opaque_f64(s * s);
  let cube = opaque_f64(s * leading_half(z));
  let third = leading_half(cube / 3);
  let third_low = (opaque_f64(cube - 3 * third) + s * opaque_f64(z - leading_half(z))) / 3;
  let small = opaque_f64(2 * (s_low / (1 - z - s * s_low) + third_low) + s * log_tail(z) + k * LN2_LOW);
  let high = leading_half(k * LN2_HIGH + 2 * (s + third) + small);
  let low = opaque_f64(opaque_f64(opaque_f64(k * LN2_HIGH - high) + 2 * s) + 2 * third) + small;
  // A larger exponent over- or underflows anyway, unless the base is 1.
  let y = clamp(b, -1e30lf, 1e30lf);
  let result = exp_of_sum(opaque_f64(leading_half(y) * high), opaque_f64(y - leading_half(y)) * high + y * low);
  return select(result, round_f64(result), floor(a) == a && floor(b) == b && b > 0);
}

fn power_f64(a: f64, b: f64) -> f64 {
  if is_zero_f64(b) || all(words_of(a) == words_of(1)) {
    return 1;
  }
  let whole = floor(b) == b;
  let extreme = is_zero_f64(a) || is_inf_f64(a);
  if !ordered_f64(a, b) || (has_sign(a) && !whole && !extreme) {
    return nan_f64();
  }
  var size = abs(a);
  if extreme {
    size = select(0, infinity_f64(), is_inf_f64(a) == (b > 0));
  } else if b == 0.5 {
    size = sqrt(a);
  } else if b != 1 && size != 1 {
    size = finite_power(a, b);
  }
  return negated_f64_if(size, has_sign(a) && whole && floor(b * 0.5) != b * 0.5);
}

fn sigmoid_f64(a: f64) -> f64 {
  let small = exp_f64(-abs(a));
  return select(1, small, has_sign(a)) / (1 + small);
}

fn tanh_f64(a: f64) -> f64 {
  let less = expm1_f64(-2 * abs(a));
  return with_sign_of_f64(less / (2 + less), a);
}

// For `given` of 0 or more. Past 28 the result is 0.
fn erfc_positive_f64(given: f64) -> f64 {
  let a = min(given, 28);
  let t = (a - 4) / (a + 4);
  var fit = 1.1534943745754157e-07lf + t * (-7.71541861441783e-09lf + t * (-1.3670989863347383e-08lf + t * -1.8206098680308682e-09lf));
  fit = 3.0135049944875397e-07lf + t * (-8.351619688696847e-07lf + t * (6.270727157198311e-08lf + t * fit));
  fit = -2.4403169244974074e-05lf + t * (-1.1224789135154701e-05lf + t * (5.7178872846321855e-06lf + t * fit));
  fit = -0.00075777334141333lf + t * (-0.00019925550755614952lf + t * (0.000150622243948303lf + t * fit));
  fit = 0.03716751556249286lf + t * (-0.016197734059115006lf + t * (0.005031969755895426lf + t * fit));
  fit = -0.10103906603635213lf + t * (0.09373283499679412lf + t * (-0.06633036581152939lf + t * fit));
  fit = -0.1396211168405629lf + t * (0.01537965210262074lf + t * (0.06809705425473732lf + t * fit));
  fit = 1.2329951186255526lf + t * fit;
  let high = leading_half(a);
  return fit / (1 + 2 * a) * exp_of_sum(opaque_f64(-high * high), opaque_f64(high - a) * (high + a));
}

fn erf_f64(a: f64) -> f64 {
  let z = a * a;
  var near = -1.6350312701054695e-07lf + z * (1.4659775274047436e-08lf + z * (-1.1372848856791674e-09lf + z * 5.957176147748911e-11lf));
  near = 0.0001205533111164271lf + z * (-1.4925595266831182e-05lf + z * (1.6461000484121368e-06lf + z * near));
  near = -0.026866170645076792lf + z * (0.0052239776248180145lf + z * (-0.000854832698083379lf + z * near));
  near = 1.1283791670955126lf + z * (-0.3761263890318375lf + z * (0.11283791670954879lf + z * near));
  return select(with_sign_of_f64(1 - erfc_positive_f64(abs(a)), a), a * near, is_nan_f64(a) || abs(a) < 1);
}

fn gelu_f64(a: f64) -> f64 {
  let tail = 0.5 * erfc_positive_f64(abs(a) * 0.7071067811865476lf);
  return a * select(1 - tail, tail, has_sign(a));
}

fn gelu_tanh_f64(a: f64) -> f64 {
  return a * sigmoid_f64(a * 1.5957691216057308lf * (1 + 0.044715lf * a * a));
}

// Angles

struct Turned {
  rest: f64,
  quarters: u32,
}

// 2 / π in base 2^24.
const QUARTER_DIGITS = array<u32, 51>(
  0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041, 0xfe5163, 0xabdebb,
  0xc561b7, 0x246e3a, 0x424dd2, 0xe00649, 0x2eea09, 0xd1921c, 0xfe1deb, 0x1cb129, 0xa73ee8, 0x8235f5,
  0x2ebb44, 0x84e99c, 0x7026b4, 0x5f7e41, 0x3991d6, 0x398353, 0x39f49c, 0x845f8b, 0xbdf928, 0x3b1ff8,
  0x97ffde, 0x05980f, 0xef2f11, 0x8b5a0a, 0x6d1f6d, 0x367ecf, 0x27cb09, 0xb74f46, 0x3f669e, 0x5fea2d,
  0x7527ba, 0xc7ebe5, 0xf17b3d, 0x0739f7, 0x8a5292, 0xea6bfb, 0x5fb11f, 0x8d5d08, 0x560330, 0x46fc7b,
  0x6babf0,
);

// Long multiplication of the angle's four digits by those of 2 / π, from the units' place down.
fn reduce_large_angle(a: f64) -> Turned {
  let place = binary_of(a).exponent / 24;
  var left = scaled(a, -24 * place);
  var digits = vec4<f64>();
  for (var at = 0; at < 4; at++) {
    digits[at] = floor(left);
    left = opaque_f64(left - digits[at]) * 0x1p24lf;
  }
  // The fraction, and its distance from 1: each is exact where it is the small one.
  var fraction = 0.0lf;
  var complement = 0.0lf;
  var carry = 0.0lf;
  var factors = vec4<f64>();
  // The bound is hidden, since lavapipe takes 25 seconds to compile this loop unrolled.
  for (var column = 10 + i32(p.first_group >> 31u); column >= 0; column--) {
    let at = place + column - 4;
    factors = vec4(factors.yzw, select(0, f64(QUARTER_DIGITS[max(at, 0)]), at >= 0));
    carry += dot(digits, factors);
    let above = floor(carry * 0x1p-24lf);
    let digit = opaque_f64(carry - above * 0x1p24lf);
    carry = select(digit, above, column > 0);
    if column > 0 {
      fraction = (fraction + digit) * 0x1p-24lf;
      complement = (complement + opaque_f64(16777215.0lf - digit)) * 0x1p-24lf;
    }
  }
  return Turned(select(fraction, -complement, fraction > 0.5) * HALF_PI, u32(carry) + u32(fraction > 0.5));
}

// sin(|a| + quarters * π / 2)
fn shifted_sine_f64(a: f64, quarters: u32) -> f64 {
  if !is_finite_f64(a) {
    return nan_f64();
  }
  var turned = Turned(abs(a), 0u);
  if turned.rest > 1e6 {
    turned = reduce_large_angle(turned.rest);
  } else {
    let k = floor(turned.rest * 0.6366197723675814lf + 0.5);
    turned.quarters = u32(k);
    turned.rest = opaque_f64(turned.rest - k * 1.5707963267341256lf);
    turned.rest = opaque_f64(turned.rest - k * 6.077100506303966e-11lf);
    turned.rest = opaque_f64(turned.rest - k * 2.0222662487111665e-21lf);
    turned.rest -= k * 8.4784276603689e-32lf;
  }
  let r = turned.rest;
  let z = r * r;
  var odd = 2.7557319219243677e-06lf + z * (-2.505210619936182e-08lf + z * (1.6058526388142101e-10lf + z * -7.586389554705215e-13lf));
  odd = -0.16666666666666666lf + z * (0.008333333333333331lf + z * (-0.0001984126984126494lf + z * odd));
  var even = 2.48015872987077e-05lf + z * (-2.755731724172776e-07lf + z * (2.0876140031390975e-09lf + z * -1.138218421447753e-11lf));
  even = 0.041666666666666664lf + z * (-0.0013888888888887359lf + z * even);
  let quadrant = turned.quarters + quarters;
  let value = select(r + opaque_f64(r * z * odd), 1 - opaque_f64(z * (0.5 - z * even)), (quadrant & 1u) != 0u);
  return negated_f64_if(value, (quadrant & 2u) != 0u);
}

fn sin_f64(a: f64) -> f64 { return shifted_sine_f64(a, 2u * u32(has_sign(a))); }
fn cos_f64(a: f64) -> f64 { return shifted_sine_f64(a, 1u); }

// Turned back by an eighth or a quarter of a turn, the angle is small enough for its polynomial.
fn arctan_f64(a: f64) -> f64 {
  let size = abs(a);
  let middle = size > 0.41421356lf;
  let steep = size > 2.41421356lf;
  let s = select(select(size, size - 1, middle), -1, steep) / select(select(1, size + 1, middle), min(size, 1e30lf), steep);
  let z = s * s;
  var tail = 0.058581362519061465lf + z * (-0.05085383488842831lf + z * (0.03922974453661223lf + z * -0.019174543572021332lf));
  tail = -0.0909090457366906lf + z * (0.07692183087342026lf + z * (-0.06664509989818045lf + z * tail));
  tail = 0.19999999999995513lf + z * (-0.1428571428466518lf + z * (0.11111111015146714lf + z * tail));
  tail = -0.3333333333333333lf + z * tail;
  let angle = opaque_f64(s + s * z * tail) + select(select(0, HALF_PI / 2, middle), HALF_PI, steep);
  return select(with_sign_of_f64(angle, a), a, is_nan_f64(a));
}

fn arctan2_f64(a: f64, b: f64) -> f64 {
  let rise = abs(a);
  let run = abs(b);
  let slope = select(min(rise, run) / max(rise, run), f64(!is_zero_f64(a)), rise == run);
  let shallow = arctan_f64(slope);
  let acute = select(shallow, HALF_PI - shallow, rise > run);
  let angle = select(acute, 2 * HALF_PI - opaque_f64(acute), has_sign(b));
  return select(nan_f64(), with_sign_of_f64(angle, a), ordered_f64(a, b));
}

// Remainders

// Exact, by long division.
fn fmod_f64(a: f64, b: f64) -> f64 {
  if !is_finite_f64(a) || is_zero_f64(b) || is_nan_f64(b) {
    return nan_f64();
  }
  let divisor = binary_of(b).fraction;
  var rest = abs(a);
  while rest >= abs(b) {
    let parts = binary_of(rest);
    rest -= opaque_f64(scaled(divisor, parts.exponent - i32(parts.fraction < divisor)));
  }
  return with_sign_of_f64(rest, a);
}

fn crosses_zero_f64(rest: f64, b: f64) -> bool { return !is_zero_f64(rest) && has_sign(rest) != has_sign(b); }

fn remainder_f64(a: f64, b: f64) -> f64 {
  let rest = fmod_f64(a, b);
  return with_sign_of_f64(select(rest, rest + b, crosses_zero_f64(rest, b)), b);
}

fn floor_divide_f64(a: f64, b: f64) -> f64 {
  let rest = fmod_f64(a, b);
  let whole = round_f64(opaque_f64(a - rest) / b) - f64(crosses_zero_f64(rest, b));
  return select(negated_f64_if(abs(whole), has_sign(a) != has_sign(b)), a / b, is_zero_f64(b));
}
