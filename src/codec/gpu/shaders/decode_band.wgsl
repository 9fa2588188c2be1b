// Decodes one band, or the mask, of each brick, and writes it row-major and dequantised. The lanes
// stay in `states` between dispatches.

#include wavefront
#include lane_reader
#if has_network
  #include network
#end

// Each lane's last positions and values. Eight threads write them together, as one run.
const staged_steps = 8u;
var<workgroup> staged: array<vec2u, (staged_steps + 1u) * most_lanes>;

var<private> own_lane: u32;
var<private> scale: i32;
// The coming pair of the stream, and where it is from.
var<private> pair: u32;
var<private> pair_place = no_cell;

fn is_empty(brick: u32, band: u32) -> bool {
  return band == no_band || ((bricks[brick].empty_bands[band / 32u] >> (band & 31u)) & 1u) != 0u;
}

fn given_at(position: u32) -> i32 {
#if skips_masked
  return masks[position];
#else
  return 0;
#end
}

fn code(entry: i32, limits: vec2i) -> vec2i {
  if entry != 0 {
    return vec2(absent, 0);
  }
  let guess = linear_guess(limits);
#if has_network
  let forecast = refined(guess, expected_error(), limits);
#else
  let forecast = Forecast(guess, level_of(expected_error()));
#end
  return term_of(whole_of(forecast) + leaning(forecast, unfold(get_number(context_of(forecast)))), guess);
}

fn before_step() {
  if pair_place != next_pair {
    pair = coming_pair();
  }
  pair_place = next_pair;
}

fn after_step(step: u32, end: u32, position: u32, value: i32) {
  top_up(pair);
  let slot = step % staged_steps;
  staged[own_lane * (staged_steps + 1u) + slot] = vec2(position, u32(value * scale));
  if slot == staged_steps - 1u || step == end - 1u {
    workgroupBarrier();
    let own_slot = own_lane % staged_steps;
#for i 8
    let cell${i} = staged[(4u * ${i}u + own_lane / staged_steps) * (staged_steps + 1u) + own_slot];
#end
#for i 8
    if cell${i}.x != no_cell && own_slot <= slot {
      output[cell${i}.x] = i32(cell${i}.y);
    }
#end
  }
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let brick = p.first_group + group.x;
  own_lane = lane;
  if p.resumes == 0u {
    open_lane(brick * p.brick_lanes + lane);
  } else {
    state = states[brick * most_lanes + lane].x;
    seek(brick * p.brick_lanes + lane, states[brick * most_lanes + lane].y);
  }
  let extent = extent_of(p.band.node, bricks[brick].extent);
#if is_mask
  let is_coded = bricks[brick].specials != 0u;
  let limits = vec2(0, 16 * i32(bricks[brick].specials));
  scale = 1;
#else
  let is_coded = !is_empty(brick, p.band.node.band);
  let limits = vec2(bricks[brick].least_guess, bricks[brick].most_guess);
  scale = step_of(p.band.step, bricks[brick].step);
#end
  if is_coded && cells_of(extent) != 0u {
    walk_band(brick, lane, limits);
  } else {
    let end = min(p.end_step * most_lanes, cells_of(extent));
    for (var at = p.first_step * most_lanes + lane; at < end; at += most_lanes) {
      output[brick * p.arena_cells + p.band.node.offset + at] = 0;
    }
  }
  states[brick * most_lanes + lane] = vec2(state, words_left);
}
