// What the two kernels of the CDF 9/7 wavelet share. Each does one level along one axis: it splits
// a node into its halves, or merges them.

#include brick

fn scaled(sum: i32, factor: i32) -> i32 {
  return (sum >> 15u) * factor + (((sum & 32767) * factor + 16384) >> 15u);
}
