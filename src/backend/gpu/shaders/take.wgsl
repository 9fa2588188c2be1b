// Picks along the middle axis of [outer, length, inner], giving [outer, index_count, inner].

#include move
#include indices

fn one_at(position: u32) -> ${T} {
  return load_source(p.source_offset + indexed(position));
}

fn quad_at(position: u32) -> array<${T}, 4> {
  return quad_source(p.source_offset + indexed(position));
}
