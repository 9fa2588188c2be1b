// One pass of a batch of Fourier transforms along the middle axis of [outer, length, inner]. A
// workgroup does a few transforms of length RADIX in registers and workgroup memory; the host writes
// those stages. If that is not the whole length, they are one Stockham step of it: their inputs lie
// TOTAL / RADIX apart, and their outputs SPAN apart. Padding, real signals, the inverse and the
// convolutions for awkward lengths all happen in how elements are read and written.

alias Real = ${Real};
alias Complex = vec2<Real>;

const TOTAL = ${total}u;
const RADIX = ${radix}u;
const SPAN = ${span}u;
// The length of the complex transform asked for: TOTAL, unless it is done as a convolution.
const CORE = ${core}u;

var<workgroup> exchanged: array<Real, ${exchanged_count}>;

fn times(a: Complex, b: Complex) -> Complex {
  return Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

fn over_i(a: Complex) -> Complex { return Complex(a.y, -a.x); }
fn conjugate(a: Complex) -> Complex { return Complex(a.x, -a.y); }
fn mirrored(k: u32) -> u32 { return select(CORE - k, 0u, k == 0u); }

fn inner() -> u32 {
#if contiguous
  return 1u;
#else
  return p.inner;
#end
}

struct Place {
  source: u32,
  output: u32,
  // Which of the whole length's TOTAL / RADIX short transforms this is.
  step: u32,
  // 0 for a transform past the last, whose threads still have to meet the barriers.
  output_limit: u32,
}

fn place_of(transform: u32) -> Place {
  let index = min(transform, p.transforms - 1u);
  let column = index % inner();
  let step = index / inner() % (TOTAL / RADIX);
  let outer = index / inner() / (TOTAL / RADIX);
  return Place(
    p.source_offset + outer * p.source_length * inner() + column,
    outer * p.output_length * inner() + column,
    step,
    select(0u, p.output_length, transform < p.transforms),
  );
}

#if continues
// The table holds the first FINE roots, then every FINE-th.
fn long_twiddle(place: Place, element: u32) -> Complex {
  const FINE = ${fine_roots}u;
  let power = place.step % SPAN * element;
  return times(long_roots[power % FINE], long_roots[FINE + power / FINE]);
}
#end

#if has_real_roots
// Output k for a real signal, from the transform of its even and odd samples as complex pairs.
fn untangle(k: u32, value: Complex, mirror: Complex) -> Complex {
  let other = conjugate(mirror);
  return (value + other + times(over_i(value - other), real_roots[k])) * 0.5;
}
#end

fn element(place: Place, position: u32) -> ${Source} {
  if position < p.source_limit {
    return source[place.source + position * inner()];
  }
  return ${Source}();
}

fn formed(place: Place, k: u32) -> Complex {
#if reads_complex
  return element(place, k);
#end
#if reads_real
  return Complex(element(place, k), 0.0);
#end
#if reads_real_pairs
  return Complex(element(place, 2u * k), element(place, 2u * k + 1u));
#end
#if reads_half_spectrum
  let value = element(place, min(k, CORE - k));
  return Complex(value.x, select(select(value.y, -value.y, 2u * k > CORE), Real(), k == 0u));
#end
#if reads_half_spectrum_pairs
  var value = element(place, k);
  var other = conjugate(element(place, CORE - k));
  if k == 0u {
    value.y = 0.0;
    other.y = 0.0;
  }
  return value + other - over_i(times(value - other, conjugate(real_roots[k])));
#end
#if reads_tangled
  return untangle(k, element(place, k % CORE), element(place, mirrored(k)));
#end
}

// The inverse is the forward transform between two conjugations, which these factors carry.
fn input_at(place: Place, k: u32) -> Complex {
  return formed(place, k) * p.source_factor;
}

fn put(place: Place, k: u32, result: Complex) {
  let value = result * p.output_factor;
#if writes_real_pairs
  if 2u * k < place.output_limit {
    output[place.output + 2u * k * inner()] = value.x;
    output[place.output + (2u * k + 1u) * inner()] = value.y;
  }
#else
  if k < place.output_limit {
  #if writes_real
    output[place.output + k * inner()] = value.x;
  #else
    output[place.output + k * inner()] = value;
  #end
  }
#end
}

fn fetch(place: Place, at: u32) -> Complex {
  let k = place.step + at * (TOTAL / RADIX);
#if reads_chirped
  if k >= CORE {
    return Complex();
  }
  return times(input_at(place, k), chirp[k]);
#else
  return input_at(place, k);
#end
}

#if has_spectrum
// Conjugated, so that the next forward transform is the inverse.
fn convolve(place: Place, at: u32, value: Complex) -> Complex {
  return conjugate(times(value, spectrum[place.step + at * (TOTAL / RADIX)]));
}
#end

fn deliver(place: Place, at: u32, value: Complex) {
  // A pass that convolves ends as the first of another transform.
  const APART = ${output_span}u;
  let k = place.step / APART * APART * RADIX + place.step % APART + at * APART;
#if writes_chirped
  if k < CORE {
    put(place, k, times(conjugate(value), chirp[k]));
  }
#else
  put(place, k, value);
#end
}

#if untangles
fn deliver_untangled(place: Place, k: u32, value: Complex, mirror: Complex) {
  put(place, k, untangle(k, value, mirror));
  if k == 0u {
    put(place, CORE, Complex(value.x - value.y, 0.0));
  }
}
#end

@compute @workgroup_size(${threads})
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let first = (p.first_group + group.x) * ${group_transforms}u;
  ${statements}
}
