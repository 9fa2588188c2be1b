// Softmax along dense rows, in three passes, of which the later two hit the cache.

#include rows

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let share = share_of(group.x, thread);
  var largest = from_bits(0xff7fffffu);
  for (var column = share.first; column < share.end; column += p.lanes) {
    largest = max(largest, element(share, column));
  }
  largest = across_row(thread, largest, true);

  var total = 0.0;
  for (var column = share.first; column < share.end; column += p.lanes) {
    total += exp(element(share, column) - largest);
  }
  let scale = 1.0 / across_row(thread, total, false);

  for (var column = share.first; column < share.end; column += p.lanes) {
    output[share.row + column] = exp(element(share, column) - largest) * scale;
  }
}
