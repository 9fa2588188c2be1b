// A merge sort of each row. An entry is an element's bits, changed so that they rise with it, and
// then its position; no two are equal. A thread has one entry, and finds its place in a merged run
// by counting those before it in the other runs.
//
// The first round makes runs of up to 256 in workgroup memory, and each later one merges up to eight.
// A run keeps no more entries than are wanted. The last round stores only positions.

#if two_words
alias Entry = vec3u;
#else
alias Entry = vec2u;
#end
const last_word = ${words}u - 1u;

fn comes_before(a: Entry, b: Entry) -> bool {
  var before = false;
#for i words
  before = select(a[last_word - ${i}u] < b[last_word - ${i}u], before, a[last_word - ${i}u] == b[last_word - ${i}u]);
#end
  return before;
}

fn entry_of(at: u32, position: u32) -> Entry {
#if two_words
  var bits = vec2(source[2u * at + 1u], source[2u * at]);
#else
  var bits = vec2(source[at], 0u);
#end
  // Only floats have an infinity. Their negative ones fall as their bits rise.
  let size = bits.x & 0x7fffffffu;
  let floats = p.infinity != 0u;
  let nan = floats && (size > p.infinity || (size == p.infinity && bits.y != 0u));
  if floats && (size | bits.y) == 0u {
    bits.x = 0u;
  }
  bits = select(bits ^ vec2(p.sign, 0u), ~bits, floats && bits.x >= 0x80000000u);
  bits = select(bits, vec2(0xffffffffu), nan) ^ vec2(p.flip);
#if two_words
  return Entry(bits, position);
#else
  return Entry(bits.x, position);
#end
}

// `run` counts the runs of all rows.
fn store_entry(run: u32, place: u32, entry: Entry) {
  if place >= p.kept {
    return;
  }
  let at = run * p.kept + place;
  if p.runs == 1u {
    output[at] = entry[last_word];
    return;
  }
#for i words
  output[at * ${words}u + ${i}u] = entry[${i}];
#end
}

var<workgroup> tile: array<Entry, 256>;

fn sort_tiles(slot: u32, thread: u32) {
  let run = slot / p.span;
  let row = run / p.runs;
  let position = run % p.runs * p.span + slot % p.span;
  let real = row < p.rows && position < p.length;
  var entry = Entry(0xffffffffu);
  entry[last_word] = position;
  if real {
    entry = entry_of(p.offset + row * p.length + position, position);
  }
  var place = thread;
  for (var width = 1u; width < p.span; width *= 2u) {
    tile[place] = entry;
    workgroupBarrier();
    let other = (place ^ width) & ~(width - 1u);
    var count = 0u;
    for (var step = width / 2u; step > 0u; step /= 2u) {
      count += select(0u, step, comes_before(tile[other + count + step - 1u], entry));
    }
    count += u32(comes_before(tile[other + count], entry));
    place = (place & ~width) + count;
    workgroupBarrier();
  }
  if real {
    store_entry(run, place % p.span, entry);
  }
}

fn stored_entry(at: u32) -> Entry {
  var entry = Entry();
#for i words
  entry[${i}] = source[at * ${words}u + ${i}u];
#end
  return entry;
}

// How many entries a run of the round before has. Each was made of p.span elements.
fn length_of_source(run: u32) -> u32 {
  return min(p.source_kept, p.length - min(run * p.span, p.length));
}

fn merge_runs(slot: u32) {
  let row = slot / p.source_kept / p.sources;
  let own = slot / p.source_kept % p.sources;
  var place = slot % p.source_kept;
  if row >= p.rows || place >= length_of_source(own) {
    return;
  }
  let entry = stored_entry(slot);
  // The searches go side by side, and so wait for memory together.
#for w 7
  let other${w} = (row * p.sources + (own ^ ${next_w}u)) * p.source_kept;
  let length${w} = select(0u, length_of_source(own ^ ${next_w}u), ${next_w}u < p.ways && (own ^ ${next_w}u) < p.sources);
  var count${w} = 0u;
#end
  for (var step = 1u << firstLeadingBit(p.source_kept); step > 0u; step /= 2u) {
#for w 7
    var tried${w} = entry;
    if count${w} + step <= length${w} {
      tried${w} = stored_entry(other${w} + count${w} + step - 1u);
    }
#end
#for w 7
    count${w} += select(0u, step, comes_before(tried${w}, entry));
#end
  }
#for w 7
  place += count${w};
#end
  store_entry(row * p.runs + own / p.ways, place, entry);
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let slot = (p.first_group + group.x) * 256u + thread;
  if p.sources == 0u {
    sort_tiles(slot, thread);
  } else {
    merge_runs(slot);
  }
}
