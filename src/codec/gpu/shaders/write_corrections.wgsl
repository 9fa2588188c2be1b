// Codes the lists of find_misses.wgsl, as in corrections.cpp. A thread walks a segment's list
// backward. A gap's context is the gap before it.

#include brick
#include lane_writer

// Those before the first have the position -1.
fn miss_at(start: u32, index: i32) -> vec2u {
  let miss = misses[start + u32(max(index, 0))];
  let number = miss / segment_cells;
  return vec2(select(0xffffffffu, miss % segment_cells, index >= 0), select(number, largest_number, number == largest_correction));
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let task = task_of(group.x);
  let segment = task.y * 32u + thread;
  let total = cells_of(bricks[task.x].extent);
  if segment * segment_cells >= total {
    return;
  }
  let saved = &states[task.x * p.brick_lanes + most_lanes + segment];
  let count = i32((*saved).w);
  if count == 0 {
    return;
  }
  state = 1u;
  room = p.segment_room;
  first_pair = (task.x + 1u) * p.brick_room - (segment + 1u) * room;

  let start = task.x * p.arena_cells + segment * segment_cells;
  var miss0 = miss_at(start, count - 1);
  var gap = min(segment_cells, total - segment * segment_cells) - miss0.x - 1u;
  for (var index = count - 1; index >= 0; index -= 4) {
    var symbols: array<u32, 8>;
#for i 4
    let miss${next_i} = miss_at(start, index - ${next_i});
#end
#for i 4
    let gap${i} = miss${i}.x - miss${next_i}.x - 1u;
    symbols[2 * ${i}] = select(no_symbol, (gap << 7u) | context_after(gap${i}), index >= ${i});
    symbols[2 * ${i} + 1] = select(no_symbol, (miss${i}.y << 7u) | correction_context, index >= ${i});
    gap = select(gap, gap${i}, index >= ${i});
#end
    put_symbols(symbols);
    miss0 = miss4;
  }
  put_number(last_gap_context, gap);
  *saved = lane_state();
}
