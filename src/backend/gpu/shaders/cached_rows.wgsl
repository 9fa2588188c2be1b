// What the kernels of a paged cache share; see runtime/paged_cache.h.

const FEATURES = ${features}u;
const QUADS = ${quads}u;
const PAGE_SLOTS = 16u;

fn place_of(row: u32, column: u32) -> u32 {
  return load_places(p.places_offset + row * p.places + column);
}

// `head` counts through the queries, the keys and the values.
fn head_at(row: u32, head: u32) -> u32 {
  return p.rows_offset + (row * (p.heads + 2u * p.kv_heads) + head) * FEATURES;
}

// Where a key starts in the cache, and how much later its value does. Both count quads.
fn key_at(page: u32, head: u32, slot: u32) -> u32 {
  return ((2u * page * p.kv_heads + head) * PAGE_SLOTS + slot) * QUADS;
}

fn value_offset() -> u32 {
  return p.kv_heads * PAGE_SLOTS * QUADS;
}

// What is left of the norm, given the sum of a head's squares.
fn norm_factors(squares: vec4f) -> vec4f {
#if normed
  return inverseSqrt(squares / f32(FEATURES) + p.epsilon);
#else
  return vec4(1.0);
#end
}

fn weighted_feature(head: u32, feature: u32, is_query: bool) -> f32 {
#if normed
  #if has_queries
  if is_query {
    return load_rows(head + feature) * load_query_weight(p.query_weight_offset + feature);
  }
  #end
  return load_rows(head + feature) * load_key_weight(p.key_weight_offset + feature);
#else
  return load_rows(head + feature);
#end
}

// A feature of a query or a key, with the norm's weight and its position. Spare ones are 0.
fn placed_feature(row: u32, head: u32, given: u32, is_query: bool) -> f32 {
  let feature = min(given, FEATURES - 1u);
  var value = weighted_feature(head, feature, is_query);
#if rotary
  const HALF = FEATURES / 2u;
  let angle = p.angles_offset + row * FEATURES + feature % HALF;
  let other = weighted_feature(head, (feature + HALF) % FEATURES, is_query);
  value = value * load_angles(angle) + select(other, -other, feature < HALF) * load_angles(angle + HALF);
#end
  return select(0.0, value, given < FEATURES);
}

fn plain_feature(head: u32, feature: u32) -> f32 {
  return select(0.0, load_rows(head + min(feature, FEATURES - 1u)), feature < FEATURES);
}

// Puts one quad of a row's key and of its value in the cache.
fn write_quad(row: u32, head: u32, quad: u32) {
  let key = head_at(row, p.heads + head);
  let value = head_at(row, p.heads + p.kv_heads + head);
  var squares = 0.0;
#if normed
  for (var feature = 0u; feature < FEATURES; feature++) {
    let given = load_rows(key + feature);
    squares += given * given;
  }
#end
  let factor = norm_factors(vec4(squares)).x;
  var keys = array<f32, 4>();
  var values = array<f32, 4>();
#for i 4
  keys[${i}] = placed_feature(row, key, 4u * quad + ${i}u, false) * factor;
  values[${i}] = plain_feature(value, 4u * quad + ${i}u);
#end
  let slot = place_of(row, 0u);
  let at = key_at(slot / PAGE_SLOTS, head, slot % PAGE_SLOTS) + quad;
  store_cache(4u * at, keys);
  store_cache(4u * (at + value_offset()), values);
}
