// The LU, Cholesky or QR factors of narrow matrices, which are copied to the output and worked on
// there, a column at a time. A thread has every p.row_lanes-th row of one column, and a workgroup
// takes as many matrices as that leaves room for.

#include panel_scalar

struct Share {
  // Where the matrix starts in the output, and its threads in the workgroup.
  start: u32,
  first_thread: u32,
  lane: u32,
  column: u32,
  // 0 for a thread with no column, which still has to meet the barriers.
  rows: u32,
}

fn at(share: Share, row: u32, column: u32) -> u32 {
  return share.start + row * p.pitch + column;
}

fn meet() {
  storageBarrier();
  workgroupBarrier();
}

// Subtracts `weight` times the step's column from the thread's own, below the step's row.
fn eliminate(share: Share, step: u32, weight: Scalar) {
  if share.column > step {
    for (var row = step + 1u + share.lane; row < share.rows; row += p.row_lanes) {
      output[at(share, row, share.column)] -= times(output[at(share, row, step)], weight);
    }
  }
}

// All the threads of a matrix share this.
fn divide_column(share: Share, step: u32, divisor: Scalar) {
  let first = step + 1u + share.lane * p.columns + share.column;
  for (var row = first; row < share.rows; row += p.row_lanes * p.columns) {
    output[at(share, row, step)] = over(output[at(share, row, step)], divisor);
  }
}

#if lu
var<workgroup> sizes: array<Real, 256>;
var<workgroup> places: array<u32, 256>;

fn size_of(a: Scalar) -> Real { return abs(real_part(a)) + abs(imag_part(a)); }

fn swap(first: u32, second: u32) {
  let kept = output[first];
  output[first] = output[second];
  output[second] = kept;
}

fn take_step(share: Share, step: u32) {
  var size = Real();
  var best = step;
  if share.column == 0u {
    for (var row = step + share.lane; row < share.rows; row += p.row_lanes) {
      let other = size_of(output[at(share, row, step)]);
      if other > size {
        size = other;
        best = row;
      }
    }
    sizes[share.first_thread + share.lane] = size;
    places[share.first_thread + share.lane] = best;
  }
  meet();
  if share.lane == 0u && share.rows > 0u {
    for (var lane = share.first_thread; lane < share.first_thread + p.row_lanes; lane++) {
      if sizes[lane] > size || (sizes[lane] == size && places[lane] < best) {
        size = sizes[lane];
        best = places[lane];
      }
    }
    swap(at(share, step, share.column), at(share, best, share.column));
    if share.column == 0u {
      swap(at(share, step, p.columns), at(share, best, p.columns));
    }
  }
  meet();
  var weight = Scalar();
  if share.rows > 0u {
    let pivot = output[at(share, step, step)];
    divide_column(share, step, select(pivot, from_real(1), size_of(pivot) == 0));
    weight = output[at(share, step, share.column)];
  }
  meet();
  eliminate(share, step, weight);
  meet();
}
#end

#if cholesky
fn take_step(share: Share, step: u32) {
  var root = Real();
  if share.rows > 0u {
    let pivot = real_part(output[at(share, step, step)]);
    root = select(Real(from_bits(0x7fc00000u)), sqrt(pivot), pivot > 0);
    divide_column(share, step, from_real(root));
  }
  meet();
  if share.rows > 0u {
    eliminate(share, step, conjugate(output[at(share, share.column, step)]));
    if share.lane == 0u && share.column >= step {
      output[at(share, step, share.column)] = select(Scalar(), from_real(root), share.column == step);
    }
  }
  meet();
}
#end

#if qr
var<workgroup> products: array<Scalar, 256>;

fn total_product(share: Share, column: u32) -> Scalar {
  var total = Scalar();
  for (var lane = 0u; lane < p.row_lanes; lane++) {
    total += products[share.first_thread + lane * p.column_lanes + column];
  }
  return total;
}

fn take_step(share: Share, step: u32) {
  var product = Scalar();
  var head = Scalar();
  var own_head = Scalar();
  if share.rows > 0u {
    head = output[at(share, step, step)];
    own_head = output[at(share, step, share.column)];
  }
  if share.column >= step {
    for (var row = step + 1u + share.lane; row < share.rows; row += p.row_lanes) {
      product += times(conjugate(output[at(share, row, step)]), output[at(share, row, share.column)]);
    }
  }
  products[share.first_thread + share.lane * p.column_lanes + share.column] = product;
  meet();
  let tail = real_part(total_product(share, step));
  let total = real_part(times(conjugate(head), head)) + tail;
  // Below the least, squares have lost their digits. The host has scaled the columns far above it.
  let reflects = share.rows > 0u && !(total < ${least} || (tail == 0 && imag_part(head) == 0));
  let length = from_real(select(-sqrt(total), sqrt(total), real_part(head) < 0));
  if reflects {
    let factor = over(length - head, length);
    let along = own_head + over(total_product(share, share.column), conjugate(head - length));
    let weight = times(conjugate(factor), along);
    eliminate(share, step, over(weight, head - length));
    if share.lane == 0u && share.column >= step {
      output[at(share, step, share.column)] = select(own_head - weight, length, share.column == step);
      if share.column == step {
        output[at(share, p.rows, step)] = factor;
      }
    }
  }
  meet();
  if reflects {
    divide_column(share, step, head - length);
  }
}
#end

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let threads = p.row_lanes * p.column_lanes;
  let index = (p.first_group + group.x) * (256u / threads) + thread / threads;
  let column = thread % p.column_lanes;
  let share = Share(
    index * p.output_size,
    thread / threads * threads,
    thread % threads / p.column_lanes,
    column,
    select(0u, p.rows, index < p.count && column < p.columns),
  );
  for (var row = share.lane; row < share.rows; row += p.row_lanes) {
    output[at(share, row, column)] = source[p.offset + (index * p.rows + row) * p.columns + column];
#if lu
    if column == 0u {
      output[at(share, row, p.columns)] = from_real(Real(row));
    }
#end
#if qr
    if row == 0u {
      output[at(share, p.rows, column)] = Scalar();
    }
#end
  }
  meet();
  for (var step = 0u; step < min(p.rows, p.columns); step++) {
    take_step(share, step);
  }
}
