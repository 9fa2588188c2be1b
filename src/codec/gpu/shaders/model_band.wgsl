// The encoder knows all of a band's values, so a thread can take any cell. The first pass finds
// the residuals. The second, which needs the neighbours' residuals, finds the numbers and contexts.

#include forecast

fn term_at(position: u32) -> vec2i {
#if is_second
  return vec2(values[position], residuals[position]);
#else
  return vec2(values[position], 0);
#end
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let task = task_of(group.x, thread);
  let brick = &bricks[task.x];
  let extent = extent_of(p.node, (*brick).extent);
  if task.y >= cells_of(extent) || used[task.x * p.bands + p.node.band] == 0u {
    return;
  }
  let arena = task.x * p.arena_cells;
  let position = arena + p.node.offset + task.y;
  let at = coordinates_of(task.y, extent);
#for i taps
  let inside${i} = all(at + ${tap${i}} < extent);
  term${i} = term_at(position + select(0u, row_of(${tap${i}}, extent) * extent.w + ${tap${i}}.w, inside${i}));
  term${i}.x = select(absent, term${i}.x, inside${i});
#end
#for i 2
  if p.link${i}.band != no_band && used[task.x * p.bands + p.link${i}.band] != 0u {
    let other = extent_of(p.link${i}, (*brick).extent);
    let over = linked_cell(at, p.link${i}, other);
    term${link${i}} = term_at(arena + p.link${i}.offset + row_of(over, other) * other.w + over.w);
  }
#end
  let guess = linear_guess(vec2((*brick).least_guess, (*brick).most_guess));
#if is_second
  let forecast = Forecast(guess, level_of(expected_error()));
  numbers[position] = fold(leaning(forecast, values[position] - whole_of(forecast)));
  contexts[position] = context_of(forecast);
#else
  residuals[position] = residual_of(values[position], guess);
#end
}
