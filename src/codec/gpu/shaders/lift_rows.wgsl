// The wavelet along the last axis. A workgroup takes 1,024 pairs of an even and an odd cell, from
// row after row, and a thread four of them. The two pairs at each end only serve their neighbours.

#include lifting

var<workgroup> evens: array<i32, 1026>;
var<workgroup> odds: array<i32, 1026>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let task = task_of(group.x);
  let extent = extent_of(p.node, bricks[task.x].extent);
  let lows = (extent.w + 1u) / 2u;
  let highs = extent.w / 2u;
  let pairs = rows_of(extent) * lows;
  if task.y * 1020u >= pairs {
    return;
  }
  let arena = task.x * p.arena_cells;
#for i 4
  let slot${i} = ${i}u * 256u + thread + 1u;
  let index${i} = min(task.y * 1020u + slot${i} - 3u, pairs - 1u);
  let row${i} = index${i} / lows;
  let pair${i} = index${i} - row${i} * lows;
  let has_odd${i} = pair${i} < highs;
  let whole${i} = arena + p.node.offset + row${i} * extent.w + 2u * pair${i};
  let low${i} = arena + p.node.offset + index${i};
  let high${i} = arena + p.high_offset + row${i} * highs + pair${i};
  #if merges
  var even${i} = source[low${i}];
  var odd${i} = source[select(low${i}, high${i}, has_odd${i})];
  #else
  var even${i} = source[whole${i}];
  var odd${i} = source[whole${i} + u32(has_odd${i})];
  #end
#end
  if highs != 0u {
#for step 4
  #if lifts_odds${step}
    #for i 4
    evens[slot${i}] = even${i};
    #end
    workgroupBarrier();
    #for i 4
    odd${i} ${change} scaled(even${i} + evens[slot${i} + u32(pair${i} + 1u < lows)], ${factor${step}});
    #end
  #else
    #for i 4
    odds[slot${i}] = odd${i};
    #end
    workgroupBarrier();
    #for i 4
    {
      let left = odds[slot${i} - u32(pair${i} != 0u)];
      even${i} ${change} scaled(left + select(left, odd${i}, has_odd${i}), ${factor${step}});
    }
    #end
  #end
#end
  }
#for i 4
  if slot${i} - 3u < min(1020u, pairs - task.y * 1020u) {
    result[select(low${i}, whole${i}, ${merges} != 0)] = even${i};
    if has_odd${i} {
      result[select(high${i}, whole${i} + 1u, ${merges} != 0)] = odd${i};
    }
  }
#end
}
