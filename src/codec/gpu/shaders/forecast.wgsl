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
  var near = vec2(absent, 0);
#for i near_references
  near = select(near, term${back_i}, term${back_i}.x != absent);
#end
  if near.x != absent {
    return near;
  }
  var found = vec2i();
#for i references
  found = select(found, term${back_i}, term${back_i}.x != absent);
#end
  return found;
}

// Only the network needs a residual's sign, so without one the terms hold sizes.
fn size_of(residual: i32) -> i32 {
#if has_network
  return abs(residual);
#else
  return residual;
#end
}

fn linear_guess(limits: vec2i) -> i32 {
  let base = select(0, reference().x, ${band}.node.band == 0u);
  var total = ((1 << ${band}.precision_bits) >> 5u) - base * ${band}.tap_weights;
#for i 2
  total += ${band}.weights[${link${i}} / 4][${link${i}} % 4] * term${link${i}}.x;
#end
#for i taps
  total += ${band}.weights[${back_i} / 4][${back_i} % 4] * select(term${back_i}.x, base, term${back_i}.x == absent);
#end
  return within(16 * base + (total >> (${band}.precision_bits - 4u)), limits.x, limits.y);
}

fn expected_error() -> u32 {
  let stand_in = reference().y;
  var error = 16 * ${band}.bias;
#for i 2
  error += ${band}.gains[${link${i}} / 4][${link${i}} % 4] * size_of(term${link${i}}.y);
#end
#for i taps
  error += ${band}.gains[${back_i} / 4][${back_i} % 4] * size_of(select(term${back_i}.y, stand_in, term${back_i}.x == absent));
#end
  return u32(error);
}

// What a cell is to those after it.
fn term_of(value: i32, guess: i32) -> vec2i {
  let residual = within(16 * value - guess, -0xffffff, 0xffffff);
#if has_network
  return vec2(value, residual);
#else
  return vec2(value, abs(residual));
#end
}

fn level_of(error: u32) -> i32 {
  return (bitcast<i32>(f32(min((error >> 4u) + 1u, 0xffffffu))) >> 20u) - 127 * 8;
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
