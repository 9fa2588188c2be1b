// A thread's rANS lane, written into its own stretch of `words`. The count goes on past the
// stretch's end, which tells the host to leave that brick to the CPU.

#include tokens

var<private> state: u32;
var<private> word_count: u32;
var<private> first_pair: u32;
var<private> room: u32;
var<private> last_word: u32;

fn spill() {
  let word = state & 0xffffu;
  if word_count < 2u * room {
    words[first_pair + word_count / 2u] = select(word, last_word | (word << 16u), (word_count & 1u) == 1u);
  }
  last_word = word;
  word_count++;
  state >>= 16u;
}

fn put_bits(value: u32, count: u32) {
  if (state >> (32u - count)) != 0u {
    spill();
  }
  state = (state << count) | (value & ((1u << count) - 1u));
}

fn put_number(context: u32, number: u32) {
  var token = number;
  if number >= 16u {
    let raw = firstLeadingBit(number) - 2u;
    token = 4u * raw + 4u + (number >> raw);
    if raw > 16u {
      put_bits(number >> 16u, raw - 16u);
    }
    put_bits(number, min(raw, 16u));
  }
  var entry = tables[context * table_words + token];
  if entry < 0x10000u {
    put_bits(token, 7u);
    entry = tables[context * table_words + escape];
  }
  let frequency = entry >> 16u;
  if (state >> 20u) >= frequency {
    spill();
  }
  let quotient = state / frequency;
  state = (quotient << 12u) + state - quotient * frequency + (entry & 0xffffu);
}
