// The terms of a softmax, with no arithmetic on an infinity, which a shader may assume away. Masks
// hide a score with minus infinity, so that is recognised by its bits.

// Where a running maximum starts.
const LOWEST = -3.4028234e38;

fn is_hidden(score: f32) -> bool {
  return bitcast<u32>(score) == 0xff800000u;
}

// A hidden score as the lowest finite one.
fn finite_score(score: f32) -> f32 {
  return bitcast<f32>(bitcast<u32>(score) - u32(is_hidden(score)));
}

// The mask is added unless it hides a finite score.
fn masked_score(score: f32, mask: f32) -> f32 {
  let hides = is_hidden(mask) & ((bitcast<u32>(score) & 0x7fffffffu) < 0x7f800000u);
  return bitcast<f32>(select(bitcast<u32>(score + mask), 0xff800000u, hides));
}

// exp(x - peak). Halving keeps the difference from overflowing when x is LOWEST.
fn exp_below(x: f32, peak: f32) -> f32 {
  return exp2(max(0.5 * x - 0.5 * peak, -100.0) * 2.88539008);
}

// The same for any score: 0 if it is hidden, and NaN if it is NaN or plus infinity.
fn score_weight(score: f32, peak: f32) -> f32 {
  let finite = (bitcast<u32>(score) & 0x7fffffffu) < 0x7f800000u;
  return select(from_bits(select(0x7fc00000u, 0u, is_hidden(score))), exp_below(score, peak), finite);
}

fn score_weights(scores: vec4f, peaks: vec4f) -> vec4f {
  return vec4(score_weight(scores.x, peaks.x), score_weight(scores.y, peaks.y),
              score_weight(scores.z, peaks.z), score_weight(scores.w, peaks.w));
}

// The inverse of the weights' sum, or NaN if every score is hidden.
fn inverse_total(total: f32) -> f32 {
  return select(1.0 / total, from_bits(0x7fc00000u), bitcast<u32>(total) == 0u);
}
