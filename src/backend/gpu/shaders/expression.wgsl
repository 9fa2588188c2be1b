// A launch's fused elementwise functions, on four neighbouring elements of the output. How each
// input lies is a parameter, so one pipeline serves every shape, stride and broadcast.

struct View {
  offset: u32,
  outermost: u32,
  // 1 if the four elements are one aligned quad of this input too, and 2 if they are one element.
  in_quads: u32,
  // Whether that quad depends on the column alone, as a bias does.
  by_column: u32,
  // Each axis's length and stride, innermost first.
  axes: array<vec4u, 8>,
}

#for i inputs
  #if plain_views
fn read${i}(first: u32, column: u32) -> array<${Input${i}}, 4> {
  return quad_input${i}(p.views[${i}].offset + select(first, column, ${is_bias${i}}u != 0u || p.views[${i}].by_column != 0u));
}
  #else
fn locate${i}(position: u32) -> u32 {
  var rest = position;
  var at = p.views[${i}].offset;
  for (var axis = 0u; axis < p.views[${i}].outermost; axis++) {
    let step = p.views[${i}].axes[axis];
    let above = rest / step.x;
    at += (rest - above * step.x) * step.y;
    rest = above;
  }
  return at + rest * p.views[${i}].axes[p.views[${i}].outermost].y;
}

fn read${i}(first: u32, column: u32) -> array<${Input${i}}, 4> {
  if p.views[${i}].by_column != 0u {
    return quad_input${i}(p.views[${i}].offset + column);
  }
  let at = locate${i}(first);
  if p.views[${i}].in_quads == 1u {
    return quad_input${i}(at);
  }
  let value = load_input${i}(at);
  if p.views[${i}].in_quads == 2u {
    return array(value, value, value, value);
  }
  let last = p.count - 1u;
  return array(
    value,
    load_input${i}(locate${i}(min(first + 1u, last))),
    load_input${i}(locate${i}(min(first + 2u, last))),
    load_input${i}(locate${i}(min(first + 3u, last))),
  );
}
  #end
#end

// The same value, which the compiler cannot tell. It would turn x / x into 1 and x - x into 0,
// whatever x is.
fn opaque(a: f32) -> f32 {
  return bitcast<f32>(bitcast<u32>(a) ^ (p.count >> 31u));
}

fn evaluate(
  product: ${Sum},
#for i inputs
  x${i}: ${Input${i}},
#end
) -> ${Result} {
  ${statements}
}

fn evaluate_quad(product: vec4<${Sum}>, first: u32, column: u32) -> array<${Result}, 4> {
#for i inputs
  let x${i} = read${i}(first, column);
#end
  return array(
#for lane 4
    evaluate(
      product[${lane}],
  #for i inputs
      x${i}[${lane}],
  #end
    ),
#end
  );
}
