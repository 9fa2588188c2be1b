// Moves the lanes' words together, so that only they cross the bus. A workgroup has a lane, and its
// move is a source, a target and a count.

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let lane = moves[p.first_group + group.x];
  for (var at = thread; at < lane.z; at += 64u) {
    gathered[lane.y + at] = words[lane.x + at];
  }
}
