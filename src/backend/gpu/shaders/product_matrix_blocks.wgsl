// How product_matrix.wgsl stages a B that is quantised in blocks. A thread fetches a word's depth of
// four columns at once, and unpacks it to f16 a step later.

#include blocks
#include matrices

var<private> first_column: u32;
#for i loads1
var<private> run${i}: Run;
#end

// As its word of the depth, and its first column in the tile.
fn run_place(thread: u32, load: u32) -> vec2u {
  let run = thread + load * THREADS;
  return vec2(run % DEPTH_WORDS, run / DEPTH_WORDS * 4u);
}

fn fetch_blocks(thread: u32) {
#for i loads1
  {
    let place = run_place(thread, ${i}u);
    let k = next_k + 8u * place.x;
  #if ragged
    run${i} = Run();
  #end
    if ${ragged}u == 0u || k < p.depth {
      run${i} = fetch_run0(k, min(first_column + place.y, (p.columns - 1u) & ~3u));
    }
  }
#end
}

fn stash_blocks(thread: u32) {
#for i loads1
  if is_staged(thread, ${i}u, COLUMNS / 4u * DEPTH_WORDS) {
    let place = run_place(thread, ${i}u);
    let low = transpose(run_weights(run${i}, 0u));
    let high = transpose(run_weights(run${i}, 1u));
  #for c 4
    slab[2u * (line_at1(place.y) + ${c}u * PITCH1 + place.x)] = vec4h(low[${c}]);
    slab[2u * (line_at1(place.y) + ${c}u * PITCH1 + place.x) + 1u] = vec4h(high[${c}]);
  #end
  }
#end
}
