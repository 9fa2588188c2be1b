// Finds the symbols of the bands, or of the mask. An encoder knows every value, so no cell waits
// for another. The first pass guesses the values, and leaves the residuals' sizes and most of each
// symbol. The second finds the contexts from those sizes.
//
// A thread goes down a run of rows in one column, where most taps inherit the cell of the tap below.

#include forecast

var<private> band: Band;

fn is_empty(brick: u32, index: u32) -> bool {
#if is_mask
  return bricks[brick].specials == 0u;
#else
  return index == no_band || used[brick * p.bands + index] == 0u;
#end
}

// A value in the first pass, and a size in the second. `height` is 0 outside the band.
fn cell_at(position: u32, y: u32, height: u32) -> i32 {
  if y < height {
    return cells[position];
  }
  return absent;
}

// Between the passes, the guess's fraction stands where the context will.
#if is_first
fn begin_symbol(position: u32, value: i32, limits: vec2i) {
  let forecast = Forecast(linear_guess(limits), 0);
  let number = min(fold(leaning(forecast, value - whole_of(forecast))), largest_number);
  sizes[position] = select(term_of(value, forecast.guess).y, absent, value == absent);
  symbols[position] = (number << 7u) | u32(forecast.guess & 15);
}
#else
fn finished(begun: u32) -> u32 {
  return (begun & ~127u) | context_of(Forecast(i32(begun & 15u), level_of(expected_error())));
}
#end

@compute @workgroup_size(${threads})
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let task = task_of(group.x);
  let brick = task.x;
  let tile = tiles[task.y];
  if is_empty(brick, tile.x) {
    return;
  }
  band = bands[tile.x];
  let brick_extent = bricks[brick].extent;
  let extent = extent_of(band.node, brick_extent);
  if cells_of(extent) == 0u {
    return;
  }
  let runs = vec4(extent.xy, groups_for(extent.z, ${run_rows}u), extent.w);
  let at = coordinates_of(tile.y * ${threads}u + thread, runs) * vec4(1u, 1u, ${run_rows}u, 1u);
  if at.x >= extent.x {
    return;
  }
  let arena = brick * p.arena_cells;
  var position = arena + band.node.offset + row_of(at, extent) * extent.w + at.w;
#if is_mask
  let limits = vec2(0, 16 * i32(bricks[brick].specials));
#else
  let limits = vec2(bricks[brick].least_guess, bricks[brick].most_guess);
#end

  // The cell itself comes after its taps. Each starts as it is for the row before the run.
#for i points
  let offset${i} = row_of(${point${i}}, extent) * extent.w + ${point${i}}.w;
  let height${i} = select(0u, extent.z, all((at + ${point${i}}).xyw < extent.xyw));
  var cell${i} = cell_at(position - extent.w + offset${i}, at.z - 1u + ${point${i}}.z, height${i});
#end
#for i links
  let link${i} = band.links[${i}];
  let link_extent${i} = extent_of(link${i}, brick_extent);
  let over${i} = min((at << band.node.splits) >> link${i}.splits, link_extent${i} - 1u) * vec4(1u, 1u, 0u, 1u);
  let link_column${i} = arena + link${i}.offset + row_of(over${i}, link_extent${i}) * link_extent${i}.w + over${i}.w;
  let has_link${i} = !is_empty(brick, link${i}.band) && cells_of(link_extent${i}) != 0u;
#end

  // Two rows are loaded at once, or too few loads would be under way to keep the memory busy.
  let end = min(at.z + ${run_rows}u, extent.z);
  for (var y = at.z; y < end; y += 2u) {
#for r 2
  #for i points
    #if !inherits${i}
    let cell${i}_${r} = cell_at(position + ${r}u * extent.w + offset${i}, y + ${r}u + ${point${i}}.z, height${i});
    #end
  #end
  #for i links
    let link_y${i}_${r} = min(((y + ${r}u) << band.node.splits.z) >> link${i}.splits.z, link_extent${i}.z - 1u);
    let linked${i}_${r} = cells[select(arena, link_column${i} + link_y${i}_${r} * link_extent${i}.w, has_link${i})];
  #end
  #if !is_first
    let begun${r} = symbols[position + select(0u, ${r}u * extent.w, y + ${r}u < end)];
  #end
#end
#for r 2
  #for i points
    #if inherits${i}
    let cell${i}_${r} = cell${below${i}};
    #end
  #end
  #for i points
    cell${i} = cell${i}_${r};
  #end
  #for i taps
    term${i} = vec2(cell${i});
  #end
  #for i links
    term${link${i}} = vec2(select(0, linked${i}_${r}, has_link${i}));
  #end
    if y + ${r}u < end {
  #if is_first
      begin_symbol(position, cell${taps}, limits);
  #else
      symbols[position] = select(finished(begun${r}), no_symbol, cell${taps} == absent);
  #end
    }
    position += extent.w;
#end
  }
}
