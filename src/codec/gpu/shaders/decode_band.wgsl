// Decodes one band, or the mask, of each brick, and writes it row-major and dequantised.
//
// A workgroup has a brick, and a thread a lane. Rows take turns among the lanes, and each row starts
// `lag` steps after the one before, so a cell's taps were all decoded in earlier steps. `cells` has
// the values and residuals, skewed so that the cells of one step lie side by side. A dispatch does
// the steps from `p.first_step` to `p.end_step`, and leaves the lanes in `states` for the next.

#include forecast
#include lane_reader
#if has_network
  #include network
#end

const lag = ${lag}u;

// A storage barrier is slow, so it comes only once in this many steps, and the cells of the steps
// since then are passed through `recent`.
const recent_steps = 16u;
var<workgroup> recent: array<vec2i, recent_steps * most_lanes>;

fn skewed(at: vec4u, extent: vec4u) -> u32 {
  let row = row_of(at, extent);
  return (at.w + lag * row) % extent.w * rows_of(extent) + row;
}

// What to add to a skewed position, modulo the band's size, to reach a tap that is present.
fn skewed_offset(tap: vec4u, extent: vec4u) -> u32 {
  let rows_back = 0u - row_of(tap, extent);
  let columns_back = (lag * rows_back - tap.w) % extent.w;
  return (extent.w - columns_back) * rows_of(extent) - rows_back;
}

// How far back a tap's cell is in the order of steps, and of lanes within a step.
fn distance_of(tap: vec4u, extent: vec4u, lane: u32, period: u32) -> u32 {
  let rows_back = 0u - row_of(tap, extent);
  let other = (lane - rows_back) % most_lanes;
  let steps_back = (rows_back + other - lane) / most_lanes * period + (lane - other) * lag - tap.w;
  return steps_back * most_lanes + lane - other;
}

fn is_empty(brick: u32, band: u32) -> bool {
  return band == no_band || ((bricks[brick].empty_bands[band / 32u] >> (band & 31u)) & 1u) != 0u;
}

// Adds coordinates that are each within the extent, carrying into earlier axes.
fn advanced(at: vec4u, by: vec4u, extent: vec4u) -> vec4u {
  var sum = at + by;
  if sum.z >= extent.z {
    sum.z -= extent.z;
    sum.y++;
  }
  if sum.y >= extent.y {
    sum.y -= extent.y;
    sum.x++;
  }
  return sum;
}

fn decode_steps(brick: u32, lane: u32, extent: vec4u) {
  let arena = brick * p.arena_cells;
  let start = arena + p.node.offset;
  let rows = rows_of(extent);
  let size = rows * extent.w;
  let period = max(extent.w, most_lanes * lag);
  let steps = (rows - 1u) / most_lanes * period + (rows - 1u) % most_lanes * lag + extent.w;
#if is_mask
  let limits = vec2(0, 16 * i32(bricks[brick].specials));
  let scale = 1;
#else
  let limits = vec2(bricks[brick].least_guess, bricks[brick].most_guess);
  let scale = step_of(p.band_step, bricks[brick].step);
#end
#for i taps
  let offset${i} = skewed_offset(${tap${i}}, extent);
  let distance${i} = distance_of(${tap${i}}, extent, lane, period);
#end
#if has_links
  #for i 2
  let link_extent${i} = extent_of(p.link${i}, bricks[brick].extent);
  let has_link${i} = !is_empty(brick, p.link${i}.band) && cells_of(link_extent${i}) != 0u;
  #end
#end
#if skips_masked
  let has_mask = bricks[brick].specials != 0u;
#end

  // Before a lane's first row, its position wraps below zero.
  let round = (max(p.first_step, lane * lag) - lane * lag) / period;
  var row = round * most_lanes + lane;
  var at = coordinates_of(row, vec4(extent.xyz, 1u));
  at.w = p.first_step - lane * lag - round * period;
  let next_round = coordinates_of(most_lanes, vec4(extent.xyz, 1u));

  for (var step = p.first_step; step < min(p.end_step, steps); step++) {
    if at.w < extent.w && row < rows {
      let here = skewed(at, extent);
      let position = start + row * extent.w + at.w;
      // Every tap loads from `recent`, if only the thread's own last cell, which saves a branch.
      let turn = step * most_lanes + lane;
      let reach = min(step - p.first_step, recent_steps - 1u) * most_lanes + lane;
#for i taps
      let inside${i} = all(at + ${tap${i}} < extent);
      let back${i} = select(most_lanes, distance${i}, inside${i} && distance${i} <= reach);
      term${i} = recent[(turn - back${i}) % (recent_steps * most_lanes)];
      if inside${i} && distance${i} > reach {
        let there = here + offset${i};
        term${i} = cells[start + min(there, there - size)];
      }
#end
#if has_links
  #for i 2
      if has_link${i} {
        let over = linked_cell(at, p.link${i}, link_extent${i});
        term${link${i}} = cells[arena + p.link${i}.offset + skewed(over, link_extent${i})];
      }
  #end
#end
#for i taps
      term${i}.x = select(absent, term${i}.x, inside${i});
#end
      var cell = vec2(absent, 0);
#if skips_masked
      if !has_mask || masks[position] == 0 {
#else
      {
#end
        let guess = linear_guess(limits);
#if has_network
        let forecast = refined(guess, expected_error(), limits);
#else
        let forecast = Forecast(guess, level_of(expected_error()));
#end
        cell.x = whole_of(forecast) + leaning(forecast, unfold(get_number(context_of(forecast))));
        cell.y = residual_of(cell.x, guess);
      }
      recent[turn % (recent_steps * most_lanes)] = cell;
      cells[start + here] = cell;
      output[position] = cell.x * scale;
    }
    at.w++;
    if at.w == period {
      at = advanced(vec4(at.xyz, 0u), next_round, extent);
      row += most_lanes;
    }
    workgroupBarrier();
    if step % recent_steps == 0u {
      storageBarrier();
    }
  }
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let brick = p.first_group + group.x;
  open_lane(brick * p.brick_lanes + lane);
  if p.resumes != 0u {
    state = states[brick * most_lanes + lane].x;
    next_word = states[brick * most_lanes + lane].y;
    look_ahead();
  }
  let extent = extent_of(p.node, bricks[brick].extent);
#if is_mask
  let is_coded = bricks[brick].specials != 0u;
#else
  let is_coded = !is_empty(brick, p.node.band);
#end
  if is_coded && cells_of(extent) != 0u {
    decode_steps(brick, lane, extent);
  } else {
    let end = min(p.end_step * most_lanes, cells_of(extent));
    for (var at = p.first_step * most_lanes + lane; at < end; at += most_lanes) {
      output[brick * p.arena_cells + p.node.offset + at] = 0;
    }
  }
  states[brick * most_lanes + lane] = vec2(state, next_word);
}
