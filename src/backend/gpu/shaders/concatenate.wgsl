// Joins arrays of equally many rows side by side. Each is dense, or with a step of 0, one value.

#include move

fn one_at(position: u32) -> ${T} {
  let row = position / p.width;
  var column = position % p.width;
#for i parts
  if column < p.part${i}_width {
    return load_part${i}(p.part${i}_offset + (row * p.part${i}_width + column) * p.part${i}_step);
  }
  column -= p.part${i}_width;
#end
  return ${T}();
}

fn quad_at(position: u32) -> array<${T}, 4> {
  let row = position / p.width;
  var column = position % p.width;
#for i parts
  if column < p.part${i}_width {
    if p.part${i}_step == 0u {
      let value = load_part${i}(p.part${i}_offset);
      return array(value, value, value, value);
    }
    return quad_part${i}(p.part${i}_offset + row * p.part${i}_width + column);
  }
  column -= p.part${i}_width;
#end
  return array<${T}, 4>();
}
