// A thread's rANS lane, read from its last word to its first. `stream` opens with each lane's first
// and end positions, in 16-bit words.

#include tokens

var<private> state: u32;
var<private> next_word: u32;
var<private> first_word: u32;
// Loaded ahead of its use, so that a refill waits for nothing.
var<private> coming: u32;

fn look_ahead() {
  let at = next_word - 1u;
  coming = (stream[at >> 1u] >> ((at & 1u) * 16u)) & 0xffffu;
}

fn refill() {
  if state < 0x10000u && next_word != first_word {
    state = (state << 16u) | coming;
    next_word--;
    look_ahead();
  }
}

fn open_lane(lane: u32) {
  first_word = stream[2u * lane];
  next_word = stream[2u * lane + 1u];
  state = 0u;
  look_ahead();
  refill();
  refill();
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
  if token == escape {
    token = get_bits(7u);
  }
  if token < 16u {
    return token;
  }
  let raw = token / 4u - 2u;
  var number = ((4u + (token & 3u)) << raw) | get_bits(min(raw, 16u));
  if raw > 16u {
    number |= get_bits(raw - 16u) << 16u;
  }
  return number;
}
