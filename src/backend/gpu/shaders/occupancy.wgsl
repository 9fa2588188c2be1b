// Counts the workgroups that run at once. Each stays for a while, and none waits for another.

const RUNNING = 0u;
const PEAK = 1u;

var<workgroup> seen: u32;

@compute @workgroup_size(256)
fn main(@builtin(local_invocation_index) thread: u32) {
  if thread == 0u {
    var most = atomicAdd(&counts[RUNNING], 1u) + 1u;
    for (var round = 0u; round < p.rounds; round++) {
      // The count has no top bit, but each read then waits for the last.
      most = max(most, atomicAdd(&counts[RUNNING], most >> 31u));
    }
    atomicSub(&counts[RUNNING], 1u);
    seen = most;
  }
  // The other threads would otherwise end at once, and make room for more workgroups.
  workgroupBarrier();
  if seen % 256u == thread {
    atomicMax(&counts[PEAK], seen);
  }
}
