// A thread's rANS lane, read from its last word to its first. `stream` opens with each lane's first
// and end positions, in 16-bit words.

#include tokens

var<private> state: u32;
var<private> words_left: u32;
// The next words, from the top of `held.x` down. A number starts with at least three, so that a
// refill waits for no load.
var<private> held: vec2u;
var<private> held_count: u32;
var<private> next_pair: u32;

fn coming_pair() -> u32 {
  return stream[next_pair];
}

// Follows each number. `pair` was the coming pair before it.
fn top_up(pair: u32) {
  held = select(held, select(vec2(held.x | (pair >> 16u), pair << 16u), vec2(held.x, pair), held_count == 2u), held_count < 3u);
  next_pair -= u32(held_count < 3u);
  held_count += select(0u, 2u, held_count < 3u);
}

fn refill() {
  let wanted = state < 0x10000u && words_left != 0u;
  state = select(state, (state << 16u) | (held.x >> 16u), wanted);
  held = select(held, vec2((held.x << 16u) | (held.y >> 16u), held.y << 16u), wanted);
  held_count -= u32(wanted);
  words_left -= u32(wanted);
}

// Goes to where a lane has `count` words left.
fn seek(lane: u32, count: u32) {
  let end = stream[2u * lane] + count;
  words_left = count;
  held_count = 2u - end % 2u;
  next_pair = (end - 1u) / 2u - 1u;
  held = vec2(stream[next_pair + 1u] << (end % 2u * 16u), 0u);
  top_up(coming_pair());
}

fn open_lane(lane: u32) {
  seek(lane, stream[2u * lane + 1u] - stream[2u * lane]);
  state = 0u;
  refill();
  refill();
  top_up(coming_pair());
}

fn get_bits(count: u32) -> u32 {
  let value = state & ((1u << count) - 1u);
  state >>= count;
  refill();
  return value;
}

fn get_number(context: u32) -> u32 {
  let table = context * table_words;
  let slot = state & 4095u;
  var token = (tables[table + first_slot_word + (slot >> 2u)] >> ((slot & 3u) * 8u)) & 255u;
  let entry = tables[table + token];
  state = (entry >> 16u) * (state >> 12u) + slot - (entry & 0xffffu);
  refill();
  if token < 16u {
    return token;
  }
  if token < 76u {
    return ((4u + (token & 3u)) << (token / 4u - 2u)) | get_bits(token / 4u - 2u);
  }

  // An escape or more than 16 raw bits may take more words than are held.
  if token == escape {
    token = get_bits(7u);
  }
  top_up(coming_pair());
  if token < 16u {
    return token;
  }
  let raw = token / 4u - 2u;
  var number = ((4u + (token & 3u)) << raw) | get_bits(min(raw, 16u));
  if raw > 16u {
    number |= get_bits(raw - 16u) << 16u;
  }
  top_up(coming_pair());
  return number;
}
