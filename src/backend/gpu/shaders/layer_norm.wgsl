// Layer or RMS norm along dense rows, or its gradient. The variance is taken about the mean, in a
// pass of its own, so that a large mean costs no accuracy.

#include rows

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let share = share_of(group.x, thread);
  let length = f32(p.length);
  var mean = 0.0;
#if centred
  for (var column = share.first; column < share.end; column += p.lanes) {
    mean += element(share, column);
  }
  mean = across_row(thread, mean, false) / length;
#end

  var squares = 0.0;
  var pull = 0.0;
  var lean = 0.0;
  for (var column = share.first; column < share.end; column += p.lanes) {
    let centred = element(share, column) - mean;
    squares += centred * centred;
#if gradient
    let slope = load_other(p.other_offset + share.row + column) * load_weight(p.weight_offset + column);
    pull += slope;
    lean += slope * centred;
#end
  }
  let scale = inverseSqrt(across_row(thread, squares, false) / length + p.epsilon);
#if gradient
  #if centred
  pull = across_row(thread, pull, false) / length;
  #else
  pull = 0.0;
  #end
  lean = across_row(thread, lean, false) * scale / length;
#end

  for (var column = share.first; column < share.end; column += p.lanes) {
    let normal = (element(share, column) - mean) * scale;
    let weight = load_weight(p.weight_offset + column);
#if gradient
    let given = load_other(p.other_offset + share.row + column);
    output[share.row + column] = (given * weight - pull - normal * lean) * scale;
    output[p.rows * p.length + share.row + column] = given * normal;
#else
    output[share.row + column] = normal * weight + load_other(p.other_offset + column);
#end
  }
}
