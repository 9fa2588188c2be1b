// A matmul in f64, as plain sums: [part of the depth, batch, row, column]. Its operands have any
// strides. A workgroup has a tile of 64 by 64, with 4 by 4 for each thread; or, where that would be
// mostly empty, p.lanes threads share each sum.

struct Operands {
  a: u32,
  b: u32,
  // The part's share of the depth.
  first: u32,
  end: u32,
  output: u32,
}

// `index` counts the batches of all parts.
fn operands_of(index: u32) -> Operands {
  let part = index / p.batches;
  let batch = index % p.batches;
  let outer = batch / p.inner_batches;
  let inner = batch % p.inner_batches;
  return Operands(
    p.a_offset + outer * p.a_outer_stride + inner * p.a_inner_stride,
    p.b_offset + outer * p.b_outer_stride + inner * p.b_inner_stride,
    part * p.part_depth,
    min((part + 1u) * p.part_depth, p.depth),
    part * p.part_size + batch * p.rows * p.columns,
  );
}

#if tiled
// [16 of the depth, 64 rows or columns]. Each line is turned by its depth, so that threads which
// store along the depth meet different banks.
var<workgroup> a_tile: array<f64, 1024>;
var<workgroup> b_tile: array<f64, 1024>;

fn tile_place(depth: u32, across: u32) -> u32 {
  return depth * 64u + (across ^ depth);
}

// The depth and the row or column that a thread fetches, so that neighbours read neighbours.
fn fetched(slot: u32, depth_stride: u32) -> vec2u {
  return select(vec2(slot / 64u, slot % 64u), vec2(slot % 16u, slot / 16u), depth_stride == 1u);
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = p.first_group + group.x;
  let across = groups_for(p.columns, 64u);
  let down = groups_for(p.rows, 64u);
  let operands = operands_of(index / across / down);
  let corner = vec2(index / across % down, index % across) * 64u;
  let own = vec2(thread / 16u, thread % 16u);
  #for i 4
  var sums${i} = vec4<f64>();
  #end
  for (var first = operands.first; first < operands.end; first += 16u) {
  #for i 4
    let in_a${i} = fetched(thread + ${i}u * 256u, p.a_depth_stride);
    let in_b${i} = fetched(thread + ${i}u * 256u, p.b_depth_stride);
    let a${i} = a[operands.a + min(first + in_a${i}.x, p.depth - 1u) * p.a_depth_stride
        + min(corner.x + in_a${i}.y, p.rows - 1u) * p.a_row_stride];
    let b${i} = b[operands.b + min(first + in_b${i}.x, p.depth - 1u) * p.b_depth_stride
        + min(corner.y + in_b${i}.y, p.columns - 1u) * p.b_column_stride];
  #end
    workgroupBarrier();
  #for i 4
    a_tile[tile_place(in_a${i}.x, in_a${i}.y)] = select(0, a${i}, first + in_a${i}.x < p.depth);
    b_tile[tile_place(in_b${i}.x, in_b${i}.y)] = select(0, b${i}, first + in_b${i}.x < p.depth);
  #end
    workgroupBarrier();
    for (var depth = 0u; depth < 16u; depth++) {
      let right = vec4(
  #for i 4
        b_tile[tile_place(depth, own.y + ${i}u * 16u)],
  #end
      );
  #for i 4
      sums${i} += a_tile[tile_place(depth, own.x + ${i}u * 16u)] * right;
  #end
    }
  }
  #for i 4
    #for j 4
  {
    let at = corner + own + vec2(${i}u, ${j}u) * 16u;
    if at.x < p.rows && at.y < p.columns {
      output[operands.output + at.x * p.columns + at.y] = sums${i}[${j}];
    }
  }
    #end
  #end
}
#else
var<workgroup> lane_sums: array<f64, 256>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = (p.first_group + group.x) * (256u / p.lanes) + thread / p.lanes;
  let lane = thread % p.lanes;
  let place = index % (p.rows * p.columns);
  let operands = operands_of(index / (p.rows * p.columns));
  let row = operands.a + place / p.columns * p.a_row_stride;
  let column = operands.b + place % p.columns * p.b_column_stride;
  // Threads past the last sum start past the depth.
  var sum = 0.0lf;
  for (var depth = operands.first + lane; depth < operands.end; depth += p.lanes) {
    sum += a[row + depth * p.a_depth_stride] * b[column + depth * p.b_depth_stride];
  }
  for (var half = p.lanes / 2u; half > 0u; half /= 2u) {
    if lane >= half && lane < 2u * half {
      lane_sums[thread] = sum;
    }
    workgroupBarrier();
    if lane < half {
      sum += lane_sums[thread + half];
    }
  }
  if lane == 0u && operands.first < p.depth {
    output[operands.output + place] = sum;
  }
}
#end
