// One step of AdamW; see work::AdamStep in runtime/launch.h. A thread updates one weight.

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let at = (p.first_group + group.x) * 256u + thread;
  if at >= p.count {
    return;
  }
  let slope = load_gradient(p.gradient_offset + at) * load_rates(p.rates_offset + 3u);
  let first = load_mean(p.mean_offset + at) * p.beta1 + slope * p.rest1;
  let second = load_square(p.square_offset + at) * p.beta2 + slope * slope * p.rest2;
  let rate = load_rates(p.rates_offset);
  let spread = sqrt(second * load_rates(p.rates_offset + 2u)) + p.epsilon;
  let stride = rate * load_rates(p.rates_offset + 1u) * first / spread;
  new_weight[at] = load_weight(p.weight_offset + at) * (1.0 - rate * p.decay) - stride;
  new_mean[at] = first;
  new_square[at] = second;
}
