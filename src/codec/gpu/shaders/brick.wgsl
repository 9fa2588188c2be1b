// What the codec's kernels know of a brick, and of a node of its wavelet tree. An arena has
// `p.arena_cells` for each brick of the batch, and a node lies row-major at its offset within them.
// Coordinates are a vec4u whose w runs along a row.

// As GpuBrick in gpu/batch.h.
struct Brick {
  extent: vec4u,
  origin: vec4u,
  strides: vec4u,
  // The coordinates of its cell number 256.
  hop: vec4u,
  empty_bands: array<u32, 4>,
  // The bits of an extreme and of its limit, or infinities.
  least: vec2u,
  greatest: vec2u,
  first_word: u32,
  exponent: i32,
  low: i32,
  high: i32,
  step: i32,
  avoided: i32,
  centre: i32,
  least_guess: i32,
  most_guess: i32,
  specials: u32,
}

struct Node {
  splits: vec4u,
  phase: vec4u,
  offset: u32,
  // Its number among the bands, or `no_band`.
  band: u32,
}

// As GpuBand in gpu/bands.h.
struct Band {
  node: Node,
  links: array<Node, 2>,
  weights: array<vec4i, 7>,
  gains: array<vec4i, 7>,
  tap_weights: i32,
  precision_bits: u32,
  bias: i32,
  step: u32,
  rounding: u32,
}

const no_band = 0xffffffffu;
const absent = -2147483647i - 1i;
const most_lanes = 32u;
const segment_cells = 16384u;
// The ordinal of infinity.
const beyond = 0x7f800000;

// Floats in their order, with both zeros as 0.
fn ordinal_of(bits: u32) -> i32 {
  let size = i32(bits & 0x7fffffffu);
  return select(size, -size, bits >= 0x80000000u);
}

fn extent_of(node: Node, brick_extent: vec4u) -> vec4u {
  return (brick_extent + (vec4(1u) << node.splits) - 1u - node.phase) >> node.splits;
}

fn rows_of(extent: vec4u) -> u32 {
  return extent.x * extent.y * extent.z;
}

fn cells_of(extent: vec4u) -> u32 {
  return rows_of(extent) * extent.w;
}

fn row_of(at: vec4u, extent: vec4u) -> u32 {
  return (at.x * extent.y + at.y) * extent.z + at.z;
}

fn coordinates_of(position: u32, extent: vec4u) -> vec4u {
  let row = position / extent.w;
  let sheet = row / extent.z;
  let first = sheet / extent.y;
  return vec4(first, sheet - first * extent.y, row - sheet * extent.z, position - row * extent.w);
}

// Signed `clamp`, spelt out because its bounds are not constants.
fn within(value: i32, low: i32, high: i32) -> i32 {
  return min(max(value, low), high);
}

// A band's step, from its 4096ths of the brick's.
fn step_of(band_step: u32, brick_step: i32) -> i32 {
  return max((i32(band_step) * brick_step + 2048) >> 12u, 1);
}

// The coordinates of the cell that lies 256 after the one at `at`.
fn hopped(at: vec4u, brick: Brick) -> vec4u {
  var sum = at + brick.hop;
  sum = select(sum, sum + vec4(0u, 0u, 1u, 0u - brick.extent.w), sum.w >= brick.extent.w);
  sum = select(sum, sum + vec4(0u, 1u, 0u - brick.extent.z, 0u), sum.z >= brick.extent.z);
  return select(sum, sum + vec4(1u, 0u - brick.extent.y, 0u, 0u), sum.y >= brick.extent.y);
}

// For kernels with `p.brick_groups` workgroups to a brick: the brick, and the workgroup in it.
fn task_of(group: u32) -> vec2u {
  let index = p.first_group + group;
  return vec2(index / p.brick_groups, index % p.brick_groups);
}

// The first of a thread's eight cells, which lie 256 apart. It loads them all before it uses one,
// or too few loads would be under way to keep the memory busy.
fn first_cell(task: vec2u, thread: u32) -> u32 {
  return task.y * 2048u + thread;
}
