// A matmul with few rows or few columns, which is bound by reading its large operand once. Nothing
// is worth staging: a workgroup's threads spread over rows, depth and column quads as the
// parameters say, read straight from memory, and add up their sums at the end.

#include product

var<workgroup> lane_sums: array<vec4f, 256>;

#if !blocks
// Four columns of a row of B. Those past the last repeat it.
fn b_quad(row: u32, column: u32) -> vec4f {
#if !half_b
  if p.b_in_quads == 0u {
    let at = row + min(column + vec4(0u, 1u, 2u, 3u), vec4(p.columns - 1u)) * p.b_column_stride;
    return vec4(load_b(at.x), load_b(at.y), load_b(at.z), load_b(at.w));
  }
#end
  return widened(b[(row + column) >> 2u]);
}
#end

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row_lanes = 256u / (p.depth_lanes * p.column_lanes);
  let quads = groups_for(p.columns, 4u);
  let row_groups = groups_for(p.rows, row_lanes);
  let column_groups = groups_for(quads, p.column_lanes);

  // Groups that read the same columns of B are neighbours, and so share them in the cache.
  var rest = p.first_group + group.x;
  let row = rest % row_groups * row_lanes + thread / (p.depth_lanes * p.column_lanes);
  rest /= row_groups;
  let quad = rest % column_groups * p.column_lanes + thread % p.column_lanes;
  rest /= column_groups;
  let batch = rest % p.batches;
  let part = rest / p.batches;
  let lane = thread / p.column_lanes % p.depth_lanes;
  let inside = row < p.rows && quad < quads;

  var sums = vec4f();
  if inside {
    let a_row = a_batch(batch) + row * p.a_x_stride;
    let b_first = b_batch(batch);
    let end = min(p.depth, (part + 1u) * p.part_depth);
#if blocks
    for (var k = part * p.part_depth + lane * 16u; k < end; k += p.depth_lanes * 16u) {
      let run = fetch_run0(k, quad * 4u);
  #for i 4
      if k + 4u * ${i}u < end {
        sums += run_weights(run, ${i}u) * a_quad(a_row, k + 4u * ${i}u);
      }
  #end
    }
#else
    for (var k = part * p.part_depth + lane * 4u; k < end; k += p.depth_lanes * 4u) {
#for i 4
      var weights${i} = vec4f();
      if k + ${i}u < end {
        weights${i} = b_quad(b_first + (k + ${i}u) * p.b_depth_stride, quad * 4u);
      }
#end
      sums += mat4x4f(weights0, weights1, weights2, weights3) * a_quad(a_row, k);
    }
#end
  }

  for (var half = p.depth_lanes / 2u; half > 0u; half /= 2u) {
    if lane >= half && lane < 2u * half {
      lane_sums[thread] = sums;
    }
    workgroupBarrier();
    if lane < half {
      sums += lane_sums[thread + half * p.column_lanes];
    }
  }
  if inside && lane == 0u {
    var values = as_array(sums);
    if p.parts == 1u {
      values = finished(sums, batch, row, quad * 4u);
    }
    store_columns(values, part, batch, row, quad * 4u);
  }
}
