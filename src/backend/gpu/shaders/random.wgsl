// Uniform f32 values; see work::Random in runtime/launch.h. Each thread makes one quad.

// The high and low words of a product.
fn wide_product(a: u32, b: u32) -> vec2u {
  let low = (a & 0xffffu) * (b & 0xffffu);
  let first = (a >> 16u) * (b & 0xffffu) + (low >> 16u);
  let second = (a & 0xffffu) * (b >> 16u) + (first & 0xffffu);
  return vec2((a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u), a * b);
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let quad = (p.first_group + group.x) * 256u + thread;
  if quad >= p.quads {
    return;
  }
  let draw = load_stream(p.key_offset + 2u) + p.skipped;
  var words = vec4(quad, 0u, draw, load_stream(p.key_offset + 3u) + u32(draw < p.skipped));
  var key = vec2(load_stream(p.key_offset), load_stream(p.key_offset + 1u));
  for (var done = 0u; done < 10u; done++) {
    let first = wide_product(0xd2511f53u, words.x);
    let second = wide_product(0xcd9e8d57u, words.z);
    words = vec4(second.x ^ words.y ^ key.x, second.y, first.x ^ words.w ^ key.y, first.y);
    key += vec2(0x9e3779b9u, 0xbb67ae85u);
  }
  output[quad] = vec4f((words >> vec4(8u)) | vec4(1u)) * (1.0 / 16777216.0);
}
