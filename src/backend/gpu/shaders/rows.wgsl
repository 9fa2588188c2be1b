// For kernels that work along dense rows: p.lanes neighbouring threads share a row, and a workgroup
// takes as many rows as that leaves room for.

#include across_row

struct Share {
  // The row's start, in the output.
  row: u32,
  first: u32,
  // 0 for a thread past the last row, which still has to meet the barriers.
  end: u32,
}

fn share_of(group: u32, thread: u32) -> Share {
  let row = (p.first_group + group) * (256u / p.lanes) + thread / p.lanes;
  return Share(row * p.length, thread % p.lanes, select(0u, p.length, row < p.rows));
}

fn element(share: Share, column: u32) -> f32 {
  return load_source(p.offset + share.row + column);
}
