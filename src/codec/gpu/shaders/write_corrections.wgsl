// Codes the cells of `misses` that are not zero, as in corrections.cpp. A thread walks a segment
// backward, so it holds each gap until it has found the gap before, which is its context.

#include brick
#include lane_writer

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let brick = (p.first_group + group.x) / p.brick_groups;
  let segment = (p.first_group + group.x) % p.brick_groups * 32u + thread;
  let total = cells_of(bricks[brick].extent);
  if segment * segment_cells >= total {
    return;
  }
  state = 1u;
  room = p.segment_room;
  first_pair = (brick + 1u) * p.brick_room - (segment + 1u) * room;

  let start = brick * p.arena_cells + segment * segment_cells;
  var gap = 0u;
  var later_gap = 0u;
  var later_miss = 0;
  for (var at = min(segment_cells, total - segment * segment_cells); at > 0u; at--) {
    let miss = misses[start + at - 1u];
    if miss == 0 {
      gap++;
      continue;
    }
    if later_miss != 0 {
      put_number(context_after(gap), later_gap);
      put_number(correction_context, fold(later_miss) - 1u);
    }
    later_gap = gap;
    later_miss = miss;
    gap = 0u;
  }
  if later_miss != 0 {
    put_number(context_after(gap), later_gap);
    put_number(correction_context, fold(later_miss) - 1u);
    put_number(last_gap_context, gap);
    states[brick * p.brick_lanes + most_lanes + segment] = vec4(state, word_count, 0u, 0u);
  }
}
