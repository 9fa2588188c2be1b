// Softmax along dense rows, in three passes, of which the later two hit the cache; or each row's
// cross-entropy, which takes the first two.

#include rows
#include softmax_terms

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let share = share_of(group.x, thread);
  var largest = LOWEST;
  for (var column = share.first; column < share.end; column += p.lanes) {
    largest = max(largest, finite_score(element(share, column)));
  }
  largest = across_row(thread, largest, true);

  var total = 0.0;
  var plain = 0.0;
  for (var column = share.first; column < share.end; column += p.lanes) {
    total += score_weight(element(share, column), largest);
    plain += element(share, column) - largest;
  }
  total = across_row(thread, total, false);

#if loss
  plain = across_row(thread, plain, false);
  if share.first == 0u && share.end > 0u {
    let row = share.row / p.length;
    var aimed = element(share, u32(load_targets(p.target_offset + row))) - largest;
    if p.smoothing > 0.0 {
      aimed = mix(aimed, plain / f32(p.length), p.smoothing);
    }
    output[row] = log_f32(total) - aimed;
    output[p.rows + row] = log_f32(total);
    output[2u * p.rows + row] = largest;
  }
#else
  let scale = inverse_total(total);
  for (var column = share.first; column < share.end; column += p.lanes) {
    put_output(share.row + column, score_weight(element(share, column), largest) * scale);
  }
#end
}
