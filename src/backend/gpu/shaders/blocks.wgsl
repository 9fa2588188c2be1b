// Unpacks a B whose weights are quantised in blocks. It lies as runtime/block_panels.h says, in
// panels of 16 columns. Positions count 32-bit words.

const BITS = ${bits}u;
const BLOCK = ${block}u;
const SUPER = BLOCK * ${blocks_in_super}u;
const PANEL = 16u;
const LOW_BITS = select(4u, 8u, BITS == 8u);
const CODES_IN_WORD = 32u / LOW_BITS;
const SCALE_WORDS = PANEL * ${scale_bytes}u / 4u;
const HEADER_WORDS = SCALE_WORDS * ${figures}u;
const MULTIPLIER_WORDS = ${has_multipliers}u * ${figures}u * PANEL / 4u;
const BLOCK_WORDS = MULTIPLIER_WORDS + PANEL * BLOCK * BITS / 32u;
const SUPER_WORDS = HEADER_WORDS + ${blocks_in_super}u * BLOCK_WORDS;

fn super_at(k: u32, column: u32) -> u32 {
  return (column / PANEL * groups_for(p.depth, SUPER) + k / SUPER) * SUPER_WORDS;
}

fn block_at(k: u32, column: u32) -> u32 {
  return super_at(k, column) + HEADER_WORDS + k % SUPER / BLOCK * BLOCK_WORDS;
}

// Figure 0 is the scale, and figure 1 the offset.
fn figure_at(figure: u32, k: u32, column: u32) -> u32 {
  return super_at(k, column) + figure * SCALE_WORDS + column % PANEL * SCALE_WORDS / PANEL;
}

fn multiplier_at(figure: u32, k: u32, column: u32) -> u32 {
  return block_at(k, column) + (figure * PANEL + column % PANEL) / 4u;
}

fn high_bits_at(k: u32, column: u32) -> u32 {
  return block_at(k, column) + MULTIPLIER_WORDS + column % PANEL;
}

fn codes_at(k: u32, column: u32) -> u32 {
  return high_bits_at(k, column) + (${has_high_bits}u + k % BLOCK / CODES_IN_WORD) * PANEL;
}

// So much of a block of four columns, as it is stored. A kernel can fetch one and unpack it later,
// so that nothing waits for it.
const RUN = ${run}u;

struct Run {
  codes: array<vec4u, RUN / CODES_IN_WORD>,
  high_bits: vec4u,
  figures: array<vec4u, 2>,
  multipliers: vec2u,
  k: u32,
}

// `k` is a multiple of RUN.
#for m matrices
fn word_of${m}(at: u32) -> u32 {
  return ${matrix${m}}[at >> 2u][at & 3u];
}

fn fetch_run${m}(k: u32, column: u32) -> Run {
  var run: Run;
  #for w run_words
  run.codes[${w}] = ${matrix${m}}[(codes_at(k, column) >> 2u) + ${w}u * PANEL / 4u];
  #end
  #if has_high_bits
  run.high_bits = ${matrix${m}}[high_bits_at(k, column) >> 2u];
  run.k = k;
  #end
  #for f figures
    #if half_scales
  run.figures[${f}].x = word_of${m}(figure_at(${f}u, k, column));
  run.figures[${f}].y = word_of${m}(figure_at(${f}u, k, column) + 1u);
    #else
  run.figures[${f}] = ${matrix${m}}[figure_at(${f}u, k, column) >> 2u];
    #end
    #if has_multipliers
  run.multipliers[${f}] = word_of${m}(multiplier_at(${f}u, k, column));
    #end
  #end
  return run;
}
#end

// The columns' scales or offsets.
fn run_figures(run: Run, figure: u32) -> vec4f {
  let words = run.figures[figure];
#if half_scales
  var values = vec4(unpack2x16float(words.x), unpack2x16float(words.y));
#else
  var values = bitcast<vec4f>(words);
#end
#if has_multipliers
  let multipliers = vec4(run.multipliers[figure]) << vec4(24u, 16u, 8u, 0u);
  values *= vec4f(bitcast<vec4i>(multipliers) >> vec4(24u));
#end
  return values;
}

// The codes at bit `first` of their words. They become floats where they lie, under an exponent that
// makes that bit worth 1, which costs less than a shift and a conversion. The exponent is hidden
// from the compiler, so that it stays in a register and takes no instruction of its own.
fn codes_of(words: vec4u, first: u32) -> vec4f {
  let exponent = ((150u - first) << 23u) + (p.count >> 31u);
  let raised = (words & vec4(((1u << BITS) - 1u) << first)) | vec4(exponent);
  return bitcast<vec4f>(raised) - f32((1u << (23u - first)) + ${code_bias}u);
}

// Four rows of a run's codes.
fn run_codes(run: Run, quad: u32) -> mat4x4f {
  var low = run.codes[4u * quad / CODES_IN_WORD];
  var first = 4u * quad % CODES_IN_WORD;
#if has_high_bits
  const EXTRA = BITS - 4u;
  let extra = run.high_bits >> vec4((run.k % BLOCK / 4u + quad) * EXTRA);
  low = ((low >> vec4(first)) & vec4(0x0f0f0f0fu)) | ((extra & vec4(0x01010101u * ((1u << EXTRA) - 1u))) << vec4(4u));
  first = 0u;
#end
  let high = low >> vec4(16u);
  return mat4x4f(codes_of(low, first), codes_of(low, first + 8u), codes_of(high, first), codes_of(high, first + 8u));
}

// Four rows of its weights.
fn run_weights(run: Run, quad: u32) -> mat4x4f {
  var weights = run_codes(run, quad);
#for i 4
  weights[${i}] *= run_figures(run, 0u);
  #if has_offset
  weights[${i}] += run_figures(run, 1u);
  #end
#end
  return weights;
}

// Row `k` of four columns.
fn unpacked_quad(k: u32, column: u32) -> vec4f {
  let run = fetch_run0(k / RUN * RUN, column);
  var words = b[codes_at(k, column) >> 2u] >> vec4(k % 4u * 8u + (k & 4u) % CODES_IN_WORD);
#if has_high_bits
  words = (words & vec4(15u)) | ((run.high_bits >> vec4(k % 4u * 8u + k % BLOCK / 4u * (BITS - 4u))) << vec4(4u));
#end
  var weights = codes_of(words, 0u) * run_figures(run, 0u);
#if has_offset
  weights += run_figures(run, 1u);
#end
  return weights;
}
