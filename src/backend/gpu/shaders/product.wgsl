// How the tiled and the skinny kernel read their operands. A has any strides; so has B, but for the
// tiled kernel, which needs rows of whole quads.

#include product_output
#if blocks
  #include blocks
#end

// Four elements of a row of A from depth `k`, which is inside it. Those past its end are 0.
fn a_quad(row: u32, k: u32) -> vec4f {
#if gathers
  if p.a_in_quads == 0u {
    var values = vec4f();
  #for i 4
    if k + ${i}u < p.depth {
      values[${i}] = load_a(row + (k + ${i}u) * p.a_depth_stride);
    }
  #end
    return values;
  }
#end
  return vec4f(a[(row + k) >> 2u]);
}

// Four columns of a row of B, as they are stored and as they are used.
#if half_b
alias StoredQuad = vec2u;

fn widened(quad: StoredQuad) -> vec4f {
  return vec4(unpack2x16float(quad.x), unpack2x16float(quad.y));
}
#else
alias StoredQuad = vec4f;

fn widened(quad: StoredQuad) -> vec4f {
  return quad;
}
#end
