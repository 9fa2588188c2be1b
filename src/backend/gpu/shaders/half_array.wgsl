// As array.wgsl, for f32 values that are stored as f16 on a GPU that has that type.

#if read
@group(0) @binding(${binding}) var<storage, read> ${name}: array<vec4h>;

fn load_${name}(at: u32) -> f32 {
  return f32(${name}[at >> 2u][at & 3u]);
}

fn quad_${name}(at: u32) -> array<f32, 4> {
  let quad = vec4f(${name}[at >> 2u]);
  return array(quad.x, quad.y, quad.z, quad.w);
}
#else
  #if quads
@group(0) @binding(${binding}) var<storage, read_write> ${name}: array<vec4h>;

fn store_${name}(at: u32, quad: array<f32, 4>) {
  ${name}[at >> 2u] = ${narrow}(vec4(quad[0], quad[1], quad[2], quad[3]));
}
  #else
@group(0) @binding(${binding}) var<storage, read_write> ${name}: array<f16>;

fn put_${name}(at: u32, value: f32) {
  ${name}[at] = ${narrow}(vec4(value)).x;
}
  #end
#end
