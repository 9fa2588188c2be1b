// Substitution in small triangular matrices. A thread has one column of one right-hand side.

#include panel_scalar

fn nth_row(step: u32) -> u32 {
  return select(step, p.rows - 1u - step, p.upper != 0u);
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let line = (p.first_group + group.x) * 256u + thread;
  if line >= p.lines {
    return;
  }
  let first_row = line / p.columns * p.rows;
  let first = first_row * p.columns + line % p.columns;
  for (var step = 0u; step < p.rows; step++) {
    let row = nth_row(step);
    let factors = p.matrix_offset + (first_row + row) * p.rows;
    var rest = source[p.offset + first + row * p.columns];
    for (var known = 0u; known < step; known++) {
      rest -= times(matrix[factors + nth_row(known)], output[first + nth_row(known) * p.columns]);
    }
    if p.unit_diagonal == 0u {
      rest = over(rest, matrix[factors + row]);
    }
    output[first + row * p.columns] = rest;
  }
}
