// Tokens and their tables, as in rans.h. A table is 129 words of a start and a frequency, and then a
// byte for each of 4096 slots.

const table_words = 1153u;
const first_slot_word = 129u;
const escape = 128u;
const first_gap_context = 74u;
const last_gap_context = 77u;
const correction_context = 78u;

// The encoder's symbol is a number and then 7 bits of context. Larger numbers are left to the CPU.
const largest_number = 0x1ffffffu;
const largest_correction = 0x3ffffu;
const no_symbol = 127u;

fn fold(value: i32) -> u32 {
  return u32(((-value) << 1u) ^ ((-value) >> 31u));
}

fn unfold(number: u32) -> i32 {
  return -i32((number >> 1u) ^ (0u - (number & 1u)));
}

fn context_after(gap: u32) -> u32 {
  return min(first_gap_context + (32u - countLeadingZeros(gap)) / 2u, last_gap_context);
}
