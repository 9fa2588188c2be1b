// Layer norm along dense rows. The variance is taken about the mean, in a pass of its own, so that
// a large mean costs no accuracy.

#include rows

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let share = share_of(group.x, thread);
  var total = 0.0;
  for (var column = share.first; column < share.end; column += p.lanes) {
    total += element(share, column);
  }
  let mean = across_row(thread, total, false) / f32(p.length);

  var squares = 0.0;
  for (var column = share.first; column < share.end; column += p.lanes) {
    let centred = element(share, column) - mean;
    squares += centred * centred;
  }
  let scale = inverseSqrt(across_row(thread, squares, false) / f32(p.length) + p.epsilon);

  for (var column = share.first; column < share.end; column += p.lanes) {
    let normal = (element(share, column) - mean) * scale;
    output[share.row + column] =
        normal * load_weight(p.weight_offset + column) + load_bias(p.bias_offset + column);
  }
}
