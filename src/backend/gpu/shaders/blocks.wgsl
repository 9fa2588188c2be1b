// Unpacks a B whose weights are quantised in blocks. It lies as runtime/block_panels.h says, in
// panels of 64 columns. Positions count 32-bit words.

const BITS = ${bits}u;
const BLOCK = ${block}u;
const SUPER = BLOCK * ${blocks_in_super}u;
const PANEL = 64u;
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

fn word_at(at: u32) -> u32 {
  return b[at >> 2u][at & 3u];
}

// For each of four words and their high bits, the four codes around depth `k`, as bytes.
fn code_bytes(low: vec4u, high: vec4u, k: vec4u) -> vec4u {
  if BITS == 8u {
    return low;
  }
  var bytes = (low >> (k & vec4(4u))) & vec4(0x0f0f0f0fu);
#if has_high_bits
  const EXTRA = BITS - 4u;
  bytes |= ((high >> (k % BLOCK / 4u * EXTRA)) & vec4(0x01010101u * ((1u << EXTRA) - 1u))) << vec4(4u);
#end
  return bytes;
}

// The codes that start at these bits of their words. Each goes to the top of a float's mantissa,
// which costs less than a conversion.
fn codes_of(bytes: vec4u, first_bits: vec4u) -> vec4f {
  let codes = (bytes >> first_bits) & vec4((1u << BITS) - 1u);
  let raised = (codes << vec4(23u - BITS)) | vec4((127u + BITS) << 23u);
  return bitcast<vec4f>(raised) - f32((1u << BITS) + ${code_bias}u);
}

// The scales or the offsets of four columns.
fn figures(figure: u32, k: u32, column: u32) -> vec4f {
  let at = figure_at(figure, k, column);
  let words = b[at >> 2u];
#if half_scales
  let pairs = select(words.xy, words.zw, (at & 2u) != 0u);
  var values = vec4(unpack2x16float(pairs.x), unpack2x16float(pairs.y));
#else
  var values = bitcast<vec4f>(words);
#end
#if has_multipliers
  let multipliers = vec4(word_at(multiplier_at(figure, k, column))) << vec4(24u, 16u, 8u, 0u);
  values *= vec4f(bitcast<vec4i>(multipliers) >> vec4(24u));
#end
  return values;
}

fn high_bits(k: u32, column: u32) -> vec4u {
#if has_high_bits
  return b[high_bits_at(k, column) >> 2u];
#else
  return vec4u();
#end
}

// Row `k` of four columns.
fn unpacked_quad(k: u32, column: u32) -> vec4f {
  let bytes = code_bytes(b[codes_at(k, column) >> 2u], high_bits(k, column), vec4(k));
  var weights = codes_of(bytes, vec4(k % 4u * 8u)) * figures(0u, k, column);
#if has_offset
  weights += figures(1u, k, column);
#end
  return weights;
}

// The products of 16 values with four columns, from a `k` that is a multiple of 16.
fn run_sums(values: array<vec4f, 4>, k: u32, column: u32) -> vec4f {
  let first = codes_at(k, column) >> 2u;
  let high = high_bits(k, column);
  var sums = vec4f();
#for q 4
  {
    let low = b[first + 4u * ${q}u / CODES_IN_WORD * (PANEL / 4u)];
    let bytes = code_bytes(low, high, vec4((k & 16u) + 4u * ${q}u));
  #for i 4
    sums += codes_of(bytes, vec4(8u * ${i}u)) * values[${q}][${i}];
  #end
  }
#end
  sums *= figures(0u, k, column);
#if has_offset
  sums += figures(1u, k, column) * dot(values[0] + values[1] + values[2] + values[3], vec4(1.0));
#end
  return sums;
}

// Matrix units take eight weights along the depth. They are fetched as they lie and unpacked a step
// later, so that nothing waits for them.
struct PackedEight {
  codes: vec2u,
  high_bits: u32,
  figures: vec2u,
  multipliers: vec2u,
  k: u32,
  column: u32,
}

fn packed_eight(k: u32, column: u32) -> PackedEight {
  var packed = PackedEight(vec2(word_at(codes_at(k, column))), 0u, vec2u(), vec2u(), k, column);
  if BITS == 8u {
    packed.codes.y = word_at(codes_at(k, column) + PANEL);
  }
#if has_high_bits
  packed.high_bits = word_at(high_bits_at(k, column));
#end
#for f figures
  packed.figures[${f}] = word_at(figure_at(${f}u, k, column));
  #if has_multipliers
  packed.multipliers[${f}] = word_at(multiplier_at(${f}u, k, column));
  #end
#end
  return packed;
}

// As eight f16.
fn unpacked_eight(packed: PackedEight) -> vec4u {
#if half_scales
  let halves = packed.figures >> vec2(packed.column % 2u * 16u);
  var pair = vec2(unpack2x16float(halves.x).x, unpack2x16float(halves.y).x);
#else
  var pair = bitcast<vec2f>(packed.figures);
#end
#if has_multipliers
  pair *= vec2f(extractBits(bitcast<vec2i>(packed.multipliers), packed.column % 4u * 8u, 8u));
#end
  let bytes = code_bytes(packed.codes.xyxy, vec4(packed.high_bits), (packed.k & 24u) + vec4(0u, 4u, 0u, 0u));
  let first_bits = vec4(0u, 8u, 16u, 24u);
  let low = codes_of(bytes.xxxx, first_bits) * pair.x + pair.y;
  let high = codes_of(bytes.yyyy, first_bits) * pair.x + pair.y;
  return vec4(pack2x16float(low.xy), pack2x16float(low.zw), pack2x16float(high.xy), pack2x16float(high.zw));
}
