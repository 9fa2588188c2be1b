// Unpacks a B whose weights are quantised in blocks. It lies as `BlockPanels` in runtime/blocks.h
// says, in panels of 64 columns. Positions count 32-bit words.

const BITS = ${bits}u;
const BLOCK = ${block}u;
const PANEL = 64u;
const CODES_IN_WORD = 32u / BITS;
const SCALE_WORDS = PANEL * ${scale_bytes}u / 4u;
const HEADER_WORDS = SCALE_WORDS * (1u + ${has_offset}u);
const BLOCK_WORDS = HEADER_WORDS + PANEL * BLOCK / CODES_IN_WORD;

fn block_at(k: u32, column: u32) -> u32 {
  return (column / PANEL * groups_for(p.depth, BLOCK) + k / BLOCK) * BLOCK_WORDS;
}

fn scale_at(k: u32, column: u32) -> u32 {
  return block_at(k, column) + column % PANEL * SCALE_WORDS / PANEL;
}

fn codes_at(k: u32, column: u32) -> u32 {
  return block_at(k, column) + HEADER_WORDS + k % BLOCK / CODES_IN_WORD * PANEL + column % PANEL;
}

// The codes that start at these bits of their words. Each goes to the top of a float's mantissa,
// which costs less than a conversion.
fn codes_of(words: vec4u, first_bits: vec4u) -> vec4f {
  let codes = (words >> first_bits) & vec4((1u << BITS) - 1u);
  let raised = (codes << vec4(23u - BITS)) | vec4((127u + BITS) << 23u);
  return bitcast<vec4f>(raised) - f32((1u << BITS) + ${code_bias}u);
}

fn first_bit(k: u32) -> u32 {
  return k % 4u * 8u + k % CODES_IN_WORD / 4u * 4u;
}

// The scales or the offsets of four columns.
fn figures_at(at: u32) -> vec4f {
  let words = b[at >> 2u];
#if half_scales
  let pairs = select(words.xy, words.zw, (at & 2u) != 0u);
  return vec4(unpack2x16float(pairs.x), unpack2x16float(pairs.y));
#else
  return bitcast<vec4f>(words);
#end
}

// Row `k` of four columns.
fn unpacked_quad(k: u32, column: u32) -> vec4f {
  let at = scale_at(k, column);
  var weights = codes_of(b[codes_at(k, column) >> 2u], vec4(first_bit(k))) * figures_at(at);
#if has_offset
  weights += figures_at(at + SCALE_WORDS);
#end
  return weights;
}

// The products of 16 values with four columns, from a `k` that is a multiple of 16.
fn run_sums(values: array<vec4f, 4>, k: u32, column: u32) -> vec4f {
  let first = codes_at(k, column) >> 2u;
  var sums = vec4f();
#for q 4
  {
    let words = b[first + 4u * ${q}u / CODES_IN_WORD * (PANEL / 4u)];
  #for i 4
    sums += codes_of(words, vec4(first_bit(4u * ${q}u + ${i}u))) * values[${q}][${i}];
  #end
  }
#end
  let at = scale_at(k, column);
  sums *= figures_at(at);
#if has_offset
  sums += figures_at(at + SCALE_WORDS) * dot(values[0] + values[1] + values[2] + values[3], vec4(1.0));
#end
  return sums;
}

// Matrix units take eight weights along the depth. They are fetched as they lie and unpacked a step
// later, so that nothing waits for them. The four words are two of codes, the scale's and the
// offset's.

fn word_at(at: u32) -> u32 {
  return b[at >> 2u][at & 3u];
}

fn packed_eight(k: u32, column: u32) -> vec4u {
  var packed = vec4(word_at(codes_at(k, column)), 0u, word_at(scale_at(k, column)), 0u);
  packed.y = packed.x;
  if BITS == 8u {
    packed.y = word_at(codes_at(k, column) + PANEL);
  }
#if has_offset
  packed.w = word_at(scale_at(k, column) + SCALE_WORDS);
#end
  return packed;
}

// As eight f16.
fn unpacked_eight(packed: vec4u, column: u32) -> vec4u {
#if half_scales
  let figures = select(packed.zw, packed.zw >> vec2(16u), column % 2u == 1u);
  let scale = unpack2x16float(figures.x).x;
  let offset = unpack2x16float(figures.y).x;
#else
  let scale = bitcast<f32>(packed.z);
  let offset = bitcast<f32>(packed.w);
#end
  let bytes = vec4(0u, 8u, 16u, 24u);
  let low = codes_of(packed.xxxx, bytes) * scale + offset;
  let high = codes_of(packed.yyyy, bytes + first_bit(4u)) * scale + offset;
  return vec4(pack2x16float(low.xy), pack2x16float(low.zw), pack2x16float(high.xy), pack2x16float(high.zw));
}
