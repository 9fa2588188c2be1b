// What the kernels on matrix units share. A subgroup holds fragments, which are small square
// matrices that WGSL cannot index, and so they come and go through workgroup memory.
//
// Operands move in words of 16 bytes, the widest that a GPU loads. Their arrays and those of the
// sums cannot be one, since naga takes a fragment's type from the array that it is loaded from.

alias Word = vec4u;
alias LeftFragment = coop_mat${side}x${side}<f16, A>;
alias RightFragment = coop_mat${side}x${side}<f16, B>;
alias SumFragment = coop_mat${side}x${side}<f32, C>;

const SIDE = ${side}u;
const SIDE_WORDS = SIDE / 8u;
const SIDE_QUADS = SIDE / 4u;
const THREADS = ${threads}u;
// The threads fill at least this many. Where a driver chooses smaller subgroups, the others only
// move data.
const SUBGROUPS = ${subgroups}u;

var<workgroup> slab: array<vec4h, 2u * ${slab_words}u>;
var<workgroup> sum_slab: array<vec4f, ${sum_quads}>;

fn put_word(at: u32, word: Word) {
  slab[2u * at] = bitcast<vec4h>(word.xy);
  slab[2u * at + 1u] = bitcast<vec4h>(word.zw);
}
