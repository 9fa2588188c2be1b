// Takes a band's cells in the order in which they can be decoded. A workgroup has a brick, and a
// thread a lane. Rows take turns among the lanes, and each starts late enough that a cell's taps
// all come from earlier steps. A dispatch does the steps from `p.first_step` to `p.end_step`.
//
// A thread keeps its taps in registers, as a window that slides along each of the rows that they
// lie in, its sources. The lane that had a source reads its cells back from `history` and passes
// them on through `mail`. So no thread reads what another stored, and no storage barrier is needed.
//
// A load takes about as long as a step. So a step starts all that the next one needs, and uses none
// of it before its own end: NVIDIA's compiler would make a wait for one load a wait for all.
// It would also put off a load from a read-only array, so what is given is bound as writable.
//
// The kernel that includes this gives:
//   given_at(position)            what it needs of the cell at a row-major position
//   code(given, limits)           the cell's term, from the taps' terms
//   before_step(), after_step(step, end, position, value)

#include forecast
#include skew

const no_cell = 0xffffffffu;
// A dispatch that goes on with a band fills its windows by replaying this many steps.
const replayed_steps = 16u;

var<workgroup> mail: array<vec2i, max(${sources}u, 1u) * most_lanes>;

// A row starts `lag` steps after the one before, with these changes.
struct Schedule {
  // Each round of the lanes starts this much later, if the rows are long.
  wait: u32,
  // Each plane starts this much earlier, if they are short: it need not wait for all of the last.
  overlap: u32,
}

fn schedule_of(extent: vec4u) -> Schedule {
  // If taps look ahead, a row starts with an idle step, in which its windows get their first cells.
  let row_steps = extent.w + lag - 1u;
  if row_steps >= most_lanes * lag {
    return Schedule(row_steps - most_lanes * lag, 0u);
  }
#if is_long
  return Schedule(0u, 0u);
#else
  let overlap = min((most_lanes - extent.w) / groups_for(most_lanes, extent.z), extent.z - min(extent.z, ${plane_lag}u));
  return Schedule(0u, select(0u, overlap, lag == 1u));
#end
}

fn start_of(row: u32, plane: u32, schedule: Schedule) -> u32 {
  return row * lag + row / most_lanes * schedule.wait - plane * schedule.overlap;
}

struct Row {
  number: u32,
  start: u32,
  // A bit for each source that lies inside the band.
  sources: u32,
  // For each link, where its row starts in `cells`, and its skew.
  link0: vec2u,
  link1: vec2u,
}

fn row_at(number: u32, arena: u32, extent: vec4u, brick_extent: vec4u, schedule: Schedule) -> Row {
  let at = coordinates_of(number, vec4(extent.xyz, 1u));
  var row = Row(number, start_of(number, number / extent.z, schedule), 0u, vec2u(), vec2u());
#for i sources
  row.sources |= u32(all(at + ${source${i}} < extent)) << ${i}u;
#end
#for i links
  let extent${i} = extent_of(p.band.links[${i}], brick_extent);
  let over${i} = row_of(min((at << p.band.node.splits) >> p.band.links[${i}].splits, extent${i} - 1u), extent${i});
  row.link${i} = vec2(arena + p.band.links[${i}].offset + over${i}, skew_of(over${i}, extent${i}));
#end
  return row;
}

fn walk_band(brick: u32, lane: u32, limits: vec2i) {
  let brick_extent = bricks[brick].extent;
  let extent = extent_of(p.band.node, brick_extent);
  let arena = brick * p.arena_cells;
  let start = arena + p.band.node.offset;
  let rows = rows_of(extent);
  let skew = skew_of(lane, extent);
  let schedule = schedule_of(extent);
  let steps = start_of(rows - 1u, extent.x * extent.y - 1u, schedule) + extent.w + lag;
  let first = max(p.first_step, replayed_steps) - replayed_steps;
  let end = min(p.end_step, steps);
  let own_history = brick * p.history_steps * most_lanes + lane;
  let wrap = p.history_steps - 1u;
#for i sources
  let rows_back${i} = 0u - row_of(${source${i}}, extent);
  let planes_back${i} = 0u - ${source${i}}.x * extent.y - ${source${i}}.y;
  let sender${i} = (lane - rows_back${i}) % most_lanes;
  let delay${i} = start_of(lane + rows_back${i}, planes_back${i}, schedule) - lane * lag - ${lead${i}}u;
#end
#for i links
  let link_extent${i} = extent_of(p.band.links[${i}], brick_extent);
  let has_link${i} = !is_empty(brick, p.band.links[${i}].band) && cells_of(link_extent${i}) != 0u;
#end

  // Before a lane's first row, its number wraps below 0.
  let period = most_lanes * lag + schedule.wait;
  var next_row = (first + period - lane * lag - 1u) / period * most_lanes + lane;
  while start_of(next_row, next_row / extent.z, schedule) < first {
    next_row += most_lanes;
  }
  var row = row_at(next_row - most_lanes, arena, extent, brick_extent, schedule);
  var coming = row_at(row.number + most_lanes, arena, extent, brick_extent, schedule);
  // No lane changes rows twice within this many steps, so all can find their coming rows at once.
  let least_row_steps = select(period, extent.w, schedule.overlap != 0u);
  var refresh = first + least_row_steps - 1u;
  var x = first - row.start - lag;
  var position = no_cell;
  var given = 0;
  var window = array<vec2i, ${window_cells}>();
  var cell = vec2(absent, 0);

  for (var step = first; step < end; step++) {
    let skewed = start + row.number + column_of(x, skew, extent) * rows;
    let opens_row = x == 1u - lag;
    let sources = row.sources;
    x++;
    if step == coming.start {
      row = coming;
      x = 1u - lag;
    }
    let is_busy = x < extent.w && row.number < rows;
    let next_position = start + row.number * extent.w + x;
    let next_given = given_at(select(start, next_position, is_busy));
#for i links
    let over${i} = min((x << p.band.node.splits.w) >> p.band.links[${i}].splits.w, link_extent${i}.w - 1u);
    let linked${i} = cells[select(arena, row.link${i}.x + column_of(over${i}, row.link${i}.y, link_extent${i}) * rows_of(link_extent${i}), has_link${i})];
#end
#for i sources
    let passed${i} = history[own_history + ((step + 1u - max(delay${i}, 2u)) & wrap) * most_lanes];
#end
    before_step();

#for i window_cells
    window[${back_i}] = select(cell, window[max(${back_i}, 1) - 1], ${back_i} > 0);
    window[${back_i}].x = select(window[${back_i}].x, absent, opens_row);
#end
#for i sources
    let mailed${i} = mail[${i}u * most_lanes + sender${i}];
    window[${head${i}}] = vec2(select(absent, mailed${i}.x, (sources & (1u << ${i}u)) != 0u), mailed${i}.y);
#end
    workgroupBarrier();
#for i taps
    term${i} = window[${place${i}}];
#end
    cell = vec2(absent, 0);
#if is_long
    if step < p.first_step {
      cell = history[own_history + (step & wrap) * most_lanes];
      position = no_cell;
    }
#end
    if position != no_cell {
      cell = code(given, limits);
    }
    if step == refresh {
      refresh += least_row_steps;
      coming = row_at(row.number + most_lanes, arena, extent, brick_extent, schedule);
    }

#if links
    if position != no_cell && p.is_linked != 0u {
      cells[skewed] = cell;
    }
#end
    history[own_history + (step & wrap) * most_lanes] = cell;
    after_step(step, end, position, cell.x);
#for i sources
    mail[${i}u * most_lanes + lane] = select(passed${i}, cell, delay${i} == 1u);
#end
#for i links
    term${link${i}} = select(vec2i(), linked${i}, has_link${i});
#end
    given = select(0, next_given, is_busy);
    position = select(no_cell, next_position, is_busy);
    workgroupBarrier();
  }
}
