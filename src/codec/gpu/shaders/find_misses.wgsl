// Lists the cells that the inverse transform misses by half a step or more, in order, at their
// segment's place in `misses`. An entry is a correction's number and then 14 bits of position, and
// the count goes to the lane's state. A workgroup has a segment.

#include input
#include tokens

var<workgroup> missed: array<atomic<u32>, 512>;
var<workgroup> counts: array<u32, 256>;
var<workgroup> subtotals: array<u32, 16>;

fn error_of(bits: u32, decoded: i32, brick: Brick) -> i32 {
  let error = integer_of(bits, brick) - within(decoded + brick.centre, brick.low, brick.high);
  return select(error, 0, is_special(bits));
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let task = task_of(group.x);
  let brick = bricks[task.x];
  let first = task.y * segment_cells;
  if first >= cells_of(brick.extent) {
    return;
  }
  let count = min(segment_cells, cells_of(brick.extent) - first);
  let start = task.x * p.arena_cells + first;
  atomicStore(&missed[2u * thread], 0u);
  atomicStore(&missed[2u * thread + 1u], 0u);
  workgroupBarrier();

  var at = coordinates_of(first + thread, brick.extent);
  for (var cell = thread; cell < count; cell += 2048u) {
#for i 8
    let error${i} = error_of(input_at(at, brick), arena[start + min(cell + ${i}u * 256u, count - 1u)], brick);
    at = hopped(at, brick);
#end
#for i 8
    if abs(error${i}) > brick.step >> 1u && cell + ${i}u * 256u < count {
      atomicOr(&missed[cell / 32u + ${i}u * 8u], 1u << (thread % 32u));
    }
#end
  }
  workgroupBarrier();

  // From here a thread has 64 cells in a row.
  var own = vec2(atomicLoad(&missed[2u * thread]), atomicLoad(&missed[2u * thread + 1u]));
  counts[thread] = countOneBits(own.x) + countOneBits(own.y);
  workgroupBarrier();
  var before = 0u;
  for (var other = thread & ~15u; other < thread; other++) {
    before += counts[other];
  }
  if thread % 16u == 15u {
    subtotals[thread / 16u] = before + counts[thread];
  }
  workgroupBarrier();
  for (var other = 0u; other < thread / 16u; other++) {
    before += subtotals[other];
  }
  for (; (own.x | own.y) != 0u; before++) {
    let cell = 64u * thread + select(firstTrailingBit(own.x), 32u + firstTrailingBit(own.y), own.x == 0u);
    own &= own - vec2(1u, u32(own.x == 0u));
    let error = error_of(input_at(coordinates_of(first + cell, brick.extent), brick), arena[start + cell], brick);
    let steps = i32((u32(abs(error)) + u32(brick.step) / 2u) / u32(brick.step));
    misses[start + before] = (min(fold(select(steps, -steps, error < 0)) - 1u, largest_correction) << 14u) | cell;
  }
  if thread == 255u {
    states[task.x * p.brick_lanes + most_lanes + task.y].w = before;
  }
}
