// The network of the highest effort, as in forecast.h. `network` has nine vectors for each hidden
// unit, its weights and then its bias and two output weights, and last the outputs' biases.

#include forecast

fn refined(guess: i32, error: u32, limits: vec2i) -> Forecast {
  var raw = array<vec4i, 8>();
#for i residual_taps
  if term${i}.x != absent {
    raw[${i} / 4][${i} % 4] = term${i}.y;
    raw[(10 + ${i}) / 4][(10 + ${i}) % 4] = abs(term${i}.y);
  }
#end
#for i value_taps
  raw[5 + ${i} / 4][${i} % 4] = select(16 * term${i}.x - guess, 0, term${i}.x == absent);
#end
  raw[7] = vec4(abs(term${link0}.y), abs(term${link1}.y), guess - select(limits.x, 0, limits.x == absent), 0);

  let unit = i32(min(error >> 6u, 1u << 22u)) + 4;
  let inverse = i32((1u << 27u) / u32(unit));
#for i 8
  var inputs${i} = (min(max(raw[${i}], vec4(-8 * unit)), vec4(8 * unit)) * inverse + (1 << 22u)) >> vec4(23u);
#end
  inputs7.w = (level_of(error) >> 1u) - 24;

  var sums = 16 * network[9u * ${units}u].xy;
  for (var hidden = 0u; hidden < ${units}u; hidden++) {
    let ends = network[9u * hidden + 8u];
    var sum = 16 * ends.x;
#for i 8
    sum += dot(network[9u * hidden + ${i}u], inputs${i});
#end
    sums += ends.yz * max(sum >> 5u, 0);
  }
  let moved = guess + ((within(sums.x >> 5u, -255, 255) * unit + 32) >> 6u);
  return Forecast(within(moved, limits.x, limits.y), within(level_of(error) + (sums.y >> 8u), 0, 191));
}
