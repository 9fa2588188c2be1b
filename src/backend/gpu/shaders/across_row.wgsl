// Combines the values of the p.lanes neighbouring threads that share a row.

var<workgroup> lane_values: array<f32, 256>;

// The sum or the maximum of the values of a row's threads, for each of them.
fn across_row(thread: u32, own: f32, largest: bool) -> f32 {
  let lane = thread % p.lanes;
  var value = own;
  lane_values[thread] = value;
  workgroupBarrier();
  for (var half = p.lanes / 2u; half > 0u; half /= 2u) {
    if lane < half {
      let other = lane_values[thread + half];
      value = select(value + other, max(value, other), largest);
      lane_values[thread] = value;
    }
    workgroupBarrier();
  }
  value = lane_values[thread - lane];
  workgroupBarrier();
  return value;
}
