// A cell's prediction and context, as in forecast.h and simd/bands.cpp. The kernel fills `terms`
// with the value and residual of each tap, which may be absent, and then of the two links.

#include brick
#include tokens

#for i terms
var<private> term${i}: vec2i;
#end

struct Forecast {
  guess: i32,
  level: i32,
}

// The first tap that is present, but for the last two.
fn reference() -> vec2i {
  var found = vec2i();
#for i references
  found = select(found, term${backward${i}}, term${backward${i}}.x != absent);
#end
  return found;
}

fn linear_guess(limits: vec2i) -> i32 {
  let base = select(0, reference().x, p.node.band == 0u);
  var total = (1 << p.precision_bits) >> 5u;
#for i taps
  total += p.weights[${i} / 4][${i} % 4] * select(term${i}.x - base, 0, term${i}.x == absent);
#end
#for i 2
  total += p.weights[${link${i}} / 4][${link${i}} % 4] * term${link${i}}.x;
#end
  return within(16 * base + (total >> (p.precision_bits - 4u)), limits.x, limits.y);
}

fn expected_error() -> u32 {
  let stand_in = reference().y;
  var error = 16 * i32(p.bias);
#for i taps
  error += p.gains[${i} / 4][${i} % 4] * abs(select(term${i}.y, stand_in, term${i}.x == absent));
#end
#for i 2
  error += p.gains[${link${i}} / 4][${link${i}} % 4] * abs(term${link${i}}.y);
#end
  return u32(error);
}

fn residual_of(value: i32, guess: i32) -> i32 {
  return within(16 * value - guess, -0xffffff, 0xffffff);
}

fn level_of(error: u32) -> i32 {
  let raised = min((error >> 4u) + 1u, 0xffffffu);
  let octave = firstLeadingBit(raised);
  return i32(8u * octave + (((raised << 3u) >> octave) & 7u));
}

fn whole_of(forecast: Forecast) -> i32 {
  return (forecast.guess + 8) >> 4u;
}

fn fraction_of(forecast: Forecast) -> i32 {
  return forecast.guess - 16 * whole_of(forecast);
}

fn context_of(forecast: Forecast) -> u32 {
  let coarse = forecast.level >> 2u;
  return u32(coarse + select(26, 2 * coarse + ((abs(fraction_of(forecast)) * 11) >> 5u), coarse < 13));
}

fn leaning(forecast: Forecast, difference: i32) -> i32 {
  return select(difference, -difference, fraction_of(forecast) < 0);
}

// The cell of a linked band that lies over this band's cell `at`.
fn linked_cell(at: vec4u, link: Node, link_extent: vec4u) -> vec4u {
  return min((at << p.node.splits) >> link.splits, link_extent - 1u);
}
