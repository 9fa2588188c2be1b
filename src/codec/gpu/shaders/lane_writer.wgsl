// A thread's rANS lane, written into its own stretch of `words`. The count goes on past the
// stretch's end, which tells the host to leave that brick to the CPU.

#include tokens

var<private> state: u32;
var<private> word_count: u32;
var<private> first_pair: u32;
var<private> room: u32;
// The last two words, with the later one on top.
var<private> last_words: u32;

fn spill_if(is_full: bool) {
  last_words = select(last_words, (last_words >> 16u) | (state << 16u), is_full);
  if is_full & (word_count % 2u == 1u) {
    words[first_pair + min(word_count / 2u, room - 1u)] = last_words;
  }
  word_count += u32(is_full);
  state = select(state, state >> 16u, is_full);
}

// What `states` keeps of a lane.
fn lane_state() -> vec4u {
  return vec4(state, word_count, last_words, 0u);
}

// From 0 to 16 of them.
fn put_bits(value: u32, count: u32) {
  spill_if(((state >> 16u) >> (16u - count)) != 0u);
  state = (state << count) | (value & ((1u << count) - 1u));
}

// The quotient is below 2^20, so f32 finds it to within one, far sooner than a division would.
fn put_token(entry: u32) {
  let frequency = entry >> 16u;
  let inverse = 1.0 / f32(frequency);
  spill_if((state >> 20u) >= frequency);
  let estimate = u32(f32(state) * inverse);
  let rest = i32(state - estimate * frequency);
  let quotient = estimate + u32(rest >= i32(frequency)) - u32(rest < 0);
  state += quotient * (4096u - frequency) + (entry & 0xffffu);
}

fn raw_bits_of(number: u32) -> u32 {
  return select(firstLeadingBit(number) - 2u, 0u, number < 16u);
}

fn token_of(number: u32) -> u32 {
  let raw = raw_bits_of(number);
  return select(4u * raw + 4u + (number >> raw), number, number < 16u);
}

fn entry_of(context: u32, number: u32) -> u32 {
  return tables[context * table_words + token_of(number)];
}

fn put_number(context: u32, number: u32) {
  let raw = raw_bits_of(number);
  put_bits(number >> 16u, max(raw, 16u) - 16u);
  put_bits(number, min(raw, 16u));
  var entry = entry_of(context, number);
  if entry < 0x10000u {
    put_bits(token_of(number), 7u);
    entry = tables[context * table_words + escape];
  }
  put_token(entry);
}

// Their entries are loaded together, and usually nothing branches.
fn put_symbols(eight: array<u32, 8>) {
  var are_usual = true;
#for i 8
  let number${i} = eight[${i}] >> 7u;
  // A token that owns every slot leaves the state as it is.
  let entry${i} = select(entry_of(min(eight[${i}] & 127u, correction_context), number${i}), 4096u << 16u, eight[${i}] == no_symbol);
  are_usual &= (number${i} < (1u << 19u)) & (entry${i} >= 0x10000u);
#end
  if are_usual {
#for i 8
    put_bits(number${i}, raw_bits_of(number${i}));
    put_token(entry${i});
#end
    return;
  }
  var rest = eight;
  for (var at = 0; at < 8; at++) {
    if rest[0] != no_symbol {
      put_number(rest[0] & 127u, rest[0] >> 7u);
    }
    // This makes the host leave the brick to the CPU.
    word_count |= u32(rest[0] >> 7u == largest_number) << 30u;
    rest = array(rest[1], rest[2], rest[3], rest[4], rest[5], rest[6], rest[7], 0u);
  }
}
