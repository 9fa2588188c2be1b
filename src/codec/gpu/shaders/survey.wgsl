// The least and greatest of a segment's valid cells, as ordinals, and whether it has others.
// A workgroup has a segment of a brick, and the host joins the segments.

#include input

var<workgroup> least: atomic<i32>;
var<workgroup> greatest: atomic<i32>;
var<workgroup> specials: atomic<i32>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  if thread == 0u {
    atomicStore(&least, beyond);
    atomicStore(&greatest, -beyond);
    atomicStore(&specials, 0);
  }
  workgroupBarrier();
  let task = task_of(group.x);
  let brick = bricks[task.x];
  let end = min((task.y + 1u) * segment_cells, cells_of(brick.extent));
  var found = vec3i(beyond, -beyond, 0);
  var at = coordinates_of(task.y * segment_cells + thread, brick.extent);
  for (var cell = task.y * segment_cells + thread; cell < end; cell += 2048u) {
#for i 8
    let bits${i} = input_at(at, brick);
    at = hopped(at, brick);
#end
#for i 8
    let ordinal${i} = ordinal_of(bits${i});
    found = select(vec3(min(found.x, ordinal${i}), max(found.y, ordinal${i}), found.z), vec3(found.xy, 1), is_special(bits${i}));
#end
  }
  atomicMin(&least, found.x);
  atomicMax(&greatest, found.y);
  atomicMax(&specials, found.z);
  workgroupBarrier();
  if thread == 0u {
    surveys[p.first_group + group.x] = vec4(atomicLoad(&least), atomicLoad(&greatest), atomicLoad(&specials), 0);
  }
}
