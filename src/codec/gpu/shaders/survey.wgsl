// The least and greatest of a segment's valid cells, as ordinals, and whether it has others.
// A workgroup has a segment of a brick, and the host joins the segments.

#include brick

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
  let index = p.first_group + group.x;
  let brick = bricks[index / p.brick_groups];
  let first = index % p.brick_groups * segment_cells;
  var found = vec3i(beyond, -beyond, 0);
  for (var at = first + thread; at < min(first + segment_cells, cells_of(brick.extent)); at += 256u) {
    let bits = input[brick.first_word + dot(coordinates_of(at, brick.extent), brick.strides)];
    let ordinal = ordinal_of(bits);
    if abs(ordinal) >= beyond || ordinal == i32(p.fill) || ordinal < i32(p.least) || ordinal > i32(p.greatest) {
      found.z = 1;
    } else {
      found = vec3(min(found.x, ordinal), max(found.y, ordinal), found.z);
    }
  }
  atomicMin(&least, found.x);
  atomicMax(&greatest, found.y);
  atomicMax(&specials, found.z);
  workgroupBarrier();
  if thread == 0u {
    surveys[index] = vec4(atomicLoad(&least), atomicLoad(&greatest), atomicLoad(&specials), 0);
  }
}
