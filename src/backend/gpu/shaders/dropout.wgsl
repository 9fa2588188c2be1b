// What dropout multiplies each of four weights by; see work::Attention::scrambled.

fn kept_share(seeds: vec4f, keys: vec4u) -> vec4f {
#if drops
  var bits = bitcast<vec4u>(seeds) + keys * 0x9e3779b9u;
  bits = (bits ^ (bits >> vec4(16u))) * 0x7feb352du;
  bits = (bits ^ (bits >> vec4(15u))) * 0x846ca68bu;
  return select(vec4f(), vec4(p.kept), (bits ^ (bits >> vec4(16u))) >= vec4(p.threshold));
#else
  return vec4(1.0);
#end
}
