// A layout in which the cells that the lanes have in one step lie side by side. It is column-major,
// with each row turned by its lane's lag.

#include brick

const lag = ${lag}u;

fn skew_of(row: u32, extent: vec4u) -> u32 {
  return (row % most_lanes * lag) & ((1u << firstLeadingBit(extent.w | 1u)) - 1u);
}

fn column_of(x: u32, skew: u32, extent: vec4u) -> u32 {
  return min(x + skew, x + skew - extent.w);
}
