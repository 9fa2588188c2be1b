// Writes four f32 results, of which the row has room for `room`.

fn store_in_row(at: u32, room: u32, values: array<f32, 4>) {
#if aligned
  store_output(at, values);
#else
  #for i 4
  if room > ${i}u {
    put_output(at + ${i}u, values[${i}]);
  }
  #end
#end
}
