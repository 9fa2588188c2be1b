// What the two product kernels share. A has any strides; so has B, but for the tiled kernel, which
// needs rows of whole quads. See work::Product in core/launch.h.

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

// Stores the sums of four columns: finished, or as they are if the depth was split into parts.
fn finish(sums: vec4f, part: u32, batch: u32, row: u32, column: u32) {
  if column >= p.columns {
    return;
  }
  let output_column = batch * p.batch_columns + column;
  let at = (batch * p.batch_rows + row) * p.row_length + output_column;
  var values = array(sums.x, sums.y, sums.z, sums.w);
  if p.parts == 1u {
    values = evaluate_quad(sums, at, output_column);
  }
  store_in_row(part * groups_for(p.count, 4u) * 4u + at, p.columns - column, values);
}
