// Where a product's batches lie, and how its sums become results. See work::Product in
// runtime/launch.h.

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
