// Copies [batch, row, column] of 4-byte elements whose rows are neighbours in the source to dense
// memory. A workgroup turns a 32 by 32 tile in workgroup memory, so that both sides move in runs.

// The odd width puts a column's elements in different banks.
var<workgroup> tile: array<u32, 32 * 33>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let column_tiles = groups_for(p.columns, 32u);
  let row_tiles = groups_for(p.rows, 32u);
  let index = p.first_group + group.x;
  let first_column = index % column_tiles * 32u;
  let first_row = index / column_tiles % row_tiles * 32u;
  let batch = index / column_tiles / row_tiles;
  let along = thread % 32u;
  let across = thread / 32u;

  let source_row = p.offset + batch * p.batch_stride + min(first_row + along, p.rows - 1u);
#for i 4
  let column${i} = min(first_column + across + ${i}u * 8u, p.columns - 1u);
  tile[(across + ${i}u * 8u) * 33u + along] = load_source(source_row + column${i} * p.column_stride);
#end
  workgroupBarrier();
#for i 4
  let row${i} = first_row + across + ${i}u * 8u;
  if row${i} < p.rows && first_column + along < p.columns {
    output[(batch * p.rows + row${i}) * p.columns + first_column + along] =
        tile[along * 33u + across + ${i}u * 8u];
  }
#end
}
