// Rounds activations to f16. One that is too large sets a flag, so that the model runs again in f32.

fn narrowed(values: vec4f) -> vec4h {
  let sizes = max(abs(values.xy), abs(values.zw));
  if max(sizes.x, sizes.y) > 65504.0 {
    atomicStore(&overflow, 1u);
  }
  return vec4h(values);
}
