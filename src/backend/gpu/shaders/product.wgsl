// What the two product kernels share. A has any strides; so has B, but for the tiled kernel, which
// needs rows of whole quads. See work::Product in runtime/launch.h.

#include expression
#include store

fn a_batch(batch: u32) -> u32 {
  return p.a_offset + batch / p.inner_batches * p.a_outer_stride
      + batch % p.inner_batches * p.a_inner_stride;
}

fn b_batch(batch: u32) -> u32 {
  return p.b_offset + batch / p.inner_batches * p.b_outer_stride
      + batch % p.inner_batches * p.b_inner_stride;
}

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
  return a[(row + k) >> 2u];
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

fn output_place(batch: u32, row: u32, column: u32) -> u32 {
  return (batch * p.batch_rows + row) * p.row_length + batch * p.batch_columns + column;
}

fn as_array(sums: vec4f) -> array<f32, 4> {
  return array(sums.x, sums.y, sums.z, sums.w);
}

// The results for the sums of four columns. Past the last column, they are of no use.
fn finished(sums: vec4f, batch: u32, row: u32, column: u32) -> array<f32, 4> {
  let inside = min(column, (p.columns - 1u) & ~3u);
  return evaluate_quad(sums, output_place(batch, row, inside), batch * p.batch_columns + inside);
}

// If the depth was split into parts, their sums are stored unfinished.
fn store_columns(values: array<f32, 4>, part: u32, batch: u32, row: u32, column: u32) {
  if column < p.columns {
    store_in_row(part * groups_for(p.count, 4u) * 4u + output_place(batch, row, column), p.columns - column, values);
  }
}
