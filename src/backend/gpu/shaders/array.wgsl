// One bound array and its accessors. Buffers are padded to whole quads, and a thread writes a whole
// quad, because WGSL cannot store less than a word.

#if flag
@group(0) @binding(${binding}) var<storage, read_write> ${name}: atomic<u32>;
#else
#if read
  #if word
@group(0) @binding(${binding}) var<storage, read> ${name}: array<vec4<${T}>>;

fn load_${name}(at: u32) -> ${T} {
  return ${name}[at >> 2u][at & 3u];
}

fn quad_${name}(at: u32) -> array<${T}, 4> {
  let quad = ${name}[at >> 2u];
  return array(quad.x, quad.y, quad.z, quad.w);
}
  #else
    #if two_bytes
@group(0) @binding(${binding}) var<storage, read> ${name}: array<u32>;

fn load_${name}(at: u32) -> ${T} {
      #if integers
  return extractBits(${T}(${name}[at >> 1u]), (at & 1u) * 16u, 16u);
      #else
  return from_${format}(extractBits(${name}[at >> 1u], (at & 1u) * 16u, 16u));
      #end
}
    #else
@group(0) @binding(${binding}) var<storage, read> ${name}: array<${T}>;

fn load_${name}(at: u32) -> ${T} {
      #if byte
  return extractBits(${name}[at >> 2u], (at & 3u) * 8u, 8u);
      #else
  return ${name}[at];
      #end
}
    #end

fn quad_${name}(at: u32) -> array<${T}, 4> {
  return array(load_${name}(at), load_${name}(at + 1u), load_${name}(at + 2u), load_${name}(at + 3u));
}
  #end
#else
  #if !quads
@group(0) @binding(${binding}) var<storage, read_write> ${name}: array<${T}>;

fn put_${name}(at: u32, value: ${T}) {
  ${name}[at] = value;
}
  #else
    #if word
@group(0) @binding(${binding}) var<storage, read_write> ${name}: array<vec4<${T}>>;

fn store_${name}(at: u32, quad: array<${T}, 4>) {
  ${name}[at >> 2u] = vec4(quad[0], quad[1], quad[2], quad[3]);
}
    #else
@group(0) @binding(${binding}) var<storage, read_write> ${name}: array<u32>;

fn store_${name}(at: u32, quad: array<${T}, 4>) {
      #if byte
  let bytes = vec4u(vec4(quad[0], quad[1], quad[2], quad[3])) & vec4(0xffu);
  ${name}[at >> 2u] = bytes.x | (bytes.y << 8u) | (bytes.z << 16u) | (bytes.w << 24u);
      #else
        #if two_bytes
          #if integers
  ${name}[at >> 1u] = insertBits(u32(quad[0]), u32(quad[1]), 16u, 16u);
  ${name}[(at >> 1u) + 1u] = insertBits(u32(quad[2]), u32(quad[3]), 16u, 16u);
          #else
  ${name}[at >> 1u] = to_${format}(quad[0]) | (to_${format}(quad[1]) << 16u);
  ${name}[(at >> 1u) + 1u] = to_${format}(quad[2]) | (to_${format}(quad[3]) << 16u);
          #end
        #else
          #for i 4
  ${name}[2u * (at + ${i}u)] = quad[${i}].x;
  ${name}[2u * (at + ${i}u) + 1u] = quad[${i}].y;
          #end
        #end
      #end
}
    #end
  #end
#end
#end
