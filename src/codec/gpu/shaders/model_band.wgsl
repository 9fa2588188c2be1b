// Finds the symbols of one band, or of the mask, of each brick, and writes them skewed.

#include wavefront

fn is_empty(brick: u32, band: u32) -> bool {
  return band == no_band || used[brick * p.bands + band] == 0u;
}

fn given_at(position: u32) -> i32 {
  return values[position];
}

fn code(value: i32, limits: vec2i, skewed: u32) -> vec2i {
  let guess = linear_guess(limits);
  let forecast = Forecast(guess, level_of(expected_error()));
  let number = min(fold(leaning(forecast, value - whole_of(forecast))), largest_number);
  if skewed != no_cell {
    symbols[skewed] = select((number << 7u) | context_of(forecast), no_symbol, value == absent);
  }
  return select(term_of(value, guess), vec2(absent, 0), value == absent);
}

fn before_step() {}

fn after_step(step: u32, end: u32, position: u32, value: i32) {}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let task = task_of(group.x);
  let brick = task.x;
#if is_mask
  let is_coded = bricks[brick].specials != 0u;
  let limits = vec2(0, 16 * i32(bricks[brick].specials));
#else
  let is_coded = !is_empty(brick, p.node.band);
  let limits = vec2(bricks[brick].least_guess, bricks[brick].most_guess);
#end
  if is_coded {
    walk_band(task, lane, limits);
  }
}
