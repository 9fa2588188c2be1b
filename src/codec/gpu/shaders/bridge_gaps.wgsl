// Joins the known cells of each line along an axis by straight lines, and holds the outermost to
// its ends, as in layer.cpp. A thread has a line. In each move it either fills a cell of the last
// gap or looks at the next cell, since nested loops could pass a driver's limit of rounds.

#include brick

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let task = task_of(group.x);
  let extent = bricks[task.x].extent;
  let length = dot(extent, p.axis);
  let inner = dot(vec4(extent.y * extent.z * extent.w, extent.z * extent.w, extent.w, 1u), p.axis);
  let line = task.y * 256u + thread;
  if bricks[task.x].specials == 0u || line * length >= cells_of(extent) {
    return;
  }
  let start = task.x * p.arena_cells + line / inner * length * inner + line % inner;

  // The gap runs from `first` up to `end`, and lies between the values `left` and `right`.
  var first = 0u;
  var end = 0u;
  var left = absent;
  var right = absent;
  var filled = 0u;
  var seen = 0u;
  while seen <= length || filled < end {
#for i 2
    if filled < end {
      let span = end - first + 1u;
      let rise = u32(abs(right - left));
      let part = filled - first + 1u;
      let size = i32(rise / span * part + rise % span * part / span);
      arena[start + filled * inner] = left + select(size, -size, right < left);
      filled++;
    } else if seen <= length {
      var value = right;
      if seen < length {
        value = arena[start + seen * inner];
      }
      if value != absent {
        first = select(end + 1u, 0u, right == absent);
        left = select(right, value, right == absent);
        right = value;
        end = seen;
        filled = first;
      }
      seen++;
    }
#end
  }
}
