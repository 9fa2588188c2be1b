// Transforms within a block, on one thread. A length with small factors takes one pass for each.
// Any other becomes a cyclic convolution of such a length, by Rader's method or by Bluestein's.

#include "backend/cpu/fft/block.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "runtime/storage.h"

namespace shoal::cpu {
namespace {

/// Half of a small first-level cache.
constexpr std::int64_t cached_bytes = 16 << 10;

/// In the order of the passes. The first has no twiddles, so it takes the largest radix.
std::vector<int> radices_of(std::int64_t length) {
  int twos = std::countr_zero(static_cast<std::uint64_t>(length));
  std::vector<int> radices;
  for (const std::int64_t prime : prime_factors(length >> twos)) radices.push_back(prime);
  // Only neighbouring cells take radix 16: further apart, they overflow a set of the cache.
  if (twos % 3 == 1 && twos >= 4 && radices.empty()) {
    radices.push_back(16);
    twos -= 4;
  }
  while (twos > 0) {
    const int taken = twos == 4 ? 2 : std::min(twos, 3);
    radices.push_back(1 << taken);
    twos -= taken;
  }
  std::ranges::sort(radices, std::greater());
  return radices;
}

/// The transform of `filter` over its length, in double precision whatever it will multiply.
Table<double> spectrum_of(const Table<double>& filter) {
  const Passes<double> passes(std::ssize(filter));
  const std::int64_t lanes = fourier_kernels<double>().lanes;
  const std::int64_t size = 2 * lanes * passes.length();
  const Memory memory = allocate_exact(size * sizeof(double));
  auto* const block = static_cast<double*>(memory.get());
  std::fill_n(block, size, 0);
  lane_kernels<double>().gather(reinterpret_cast<const double*>(filter.data()),
                                {Packing::complex, passes.length(), 2, 0}, 1, passes.slots().data(),
                                {block, size, 1});
  passes.run(block);
  return tabulate<double>(passes.length(), [&](std::int64_t k) {
    return std::complex(block[2 * k * lanes], block[(2 * k + 1) * lanes]) /
           static_cast<double>(passes.length());
  });
}

}  // namespace

bool has_small_factors(std::int64_t length) {
  return length == 1 || prime_factors(length).back() <= largest_pass_radix;
}

template <class T>
Passes<T>::Passes(std::int64_t length) : slots_{0} {
  std::int64_t span = 1;
  for (const int radix : radices_of(length)) {
    const auto root = [&](std::int64_t k) { return unit_root(k, radix); };
    const auto twiddle = [&](std::int64_t i) {
      return unit_root(i / (radix - 1) * (i % (radix - 1) + 1), radix * span);
    };
    passes_.push_back(
        {radix, span, tabulate<T>(radix, root), tabulate<T>(span * (radix - 1), twiddle)});
    std::vector<std::uint32_t> slots;
    slots.reserve(radix * span);
    for (const std::uint32_t slot : slots_) {
      for (int part = 0; part < radix; ++part) slots.push_back(part * span + slot);
    }
    slots_ = std::move(slots);
    span *= radix;
  }
}

template <class T>
std::size_t Passes<T>::bytes() const {
  std::size_t total = bytes_of(slots_, passes_);
  for (const Pass& pass : passes_) total += bytes_of(pass.roots, pass.twiddles);
  return total;
}

/// Depth first, so that each part is finished while it is in the nearest cache that holds it.
template <class T>
void Passes<T>::run_first(std::int64_t count, T* block, bool real) const {
  if (count == 0) return;
  const Pass& last = passes_[count - 1];
  const std::int64_t part_size = last.span * 2 * fourier_kernels<T>().lanes;
  if (last.radix * part_size * std::int64_t{sizeof(T)} > cached_bytes) {
    for (int part = 0; part < last.radix; ++part) {
      run_first(count - 1, block + part * part_size, real);
    }
    run_one(last, 1, block, real);
    return;
  }
  for (const Pass& pass : std::span(passes_).first(count)) {
    run_one(pass, last.radix * last.span / (pass.radix * pass.span), block, real);
  }
}

template <class T>
void Passes<T>::run_one(const Pass& pass, std::int64_t groups, T* block, bool real) const {
  fourier_kernels<T>().pass(
      {pass.radix, pass.span, groups, pass.roots.data(), pass.twiddles.data(), real}, block);
}

template <class T>
typename BlockPlan<T>::Method BlockPlan<T>::method_for(std::int64_t length) {
  if (has_small_factors(length)) return Method::passes;
  // Rader's convolution is half as long as Bluestein's, and wins unless its radices are large.
  constexpr std::int64_t largest_sum = 70;
  const std::vector<std::int64_t> radices = prime_factors(length - 1);
  const bool quick =
      has_small_factors(length - 1) && std::reduce(radices.begin(), radices.end()) <= largest_sum;
  return quick && prime_factors(length).size() == 1 ? Method::rader : Method::bluestein;
}

template <class T>
BlockPlan<T>::BlockPlan(std::int64_t length)
    : length_(length),
      method_(method_for(length)),
      passes_(method_ == Method::bluestein ? convolution_length(2 * length - 1)
              : method_ == Method::rader   ? length - 1
                                           : length),
      slots_(length + 1) {
  std::iota(slots_.begin(), slots_.end(), 0);
  if (method_ == Method::passes) {
    std::ranges::copy(passes_.slots(), slots_.begin());
  } else if (method_ == Method::rader) {
    prepare_rader();
  } else {
    const auto chirps = tabulate<double>(length, [=](std::int64_t k) { return chirp(k, length); });
    chirps_ = Table<T>(chirps.begin(), chirps.end());
    prepare_convolution(chirp_filter(chirps, passes_.length()));
  }
}

template <class T>
void BlockPlan<T>::prepare_rader() {
  const std::vector<std::uint32_t> powers = generator_powers(length_);
  const std::int64_t cycle = length_ - 1;
  slots_[0] = cycle;
  for (std::int64_t i = 0; i < cycle; ++i) {
    slots_[powers[i]] = passes_.slots()[i];
    rader_outputs_.push_back(powers[(cycle - i) % cycle]);
  }
  prepare_convolution(tabulate<double>(
      cycle, [&](std::int64_t i) { return unit_root(rader_outputs_[i], length_); }));
}

template <class T>
void BlockPlan<T>::prepare_convolution(const Table<double>& filter) {
  const Table<double> spectrum = spectrum_of(filter);
  spectrum_ = Table<T>(spectrum.begin(), spectrum.end());
  inverse_slots_ = passes_.slots();
  std::reverse(inverse_slots_.begin() + 1, inverse_slots_.end());
}

template <class T>
std::int64_t BlockPlan<T>::cells() const {
  return method_ == Method::passes ? length_ + 1 : 2 * passes_.length() + 1;
}

template <class T>
std::size_t BlockPlan<T>::bytes() const {
  return passes_.bytes() + bytes_of(slots_, spectrum_, inverse_slots_, rader_outputs_, chirps_);
}

template <class T>
void BlockPlan<T>::run(T* block, bool real) const {
  if (method_ == Method::passes) {
    passes_.run(block, real);
  } else if (method_ == Method::rader) {
    run_rader(block);
  } else {
    run_bluestein(block);
  }
}

template <class T>
void BlockPlan<T>::run_rader(T* block) const {
  const FourierKernels<T>& kernels = fourier_kernels<T>();
  const std::int64_t cell = 2 * kernels.lanes;
  const std::int64_t cycle = passes_.length();
  const T* const first_input = block + cycle * cell;
  T* const product = block + length_ * cell;
  passes_.run(block);
  kernels.multiply(block, spectrum_.data(), cycle, inverse_slots_.data(), product);
  // The first input is outside the cycle, and adds to every output.
  for (std::int64_t i = 0; i < cell; ++i) {
    block[i] += first_input[i];
    product[i] += first_input[i];
  }
  passes_.run(product);
  kernels.multiply(product, nullptr, cycle, rader_outputs_.data(), block);
}

template <class T>
void BlockPlan<T>::run_bluestein(T* block) const {
  const FourierKernels<T>& kernels = fourier_kernels<T>();
  const std::int64_t size = passes_.length() * 2 * kernels.lanes;
  T* const padded = block + size;
  std::fill_n(padded, size, 0);
  kernels.multiply(block, chirps_.data(), length_, passes_.slots().data(), padded);
  passes_.run(padded);
  kernels.multiply(padded, spectrum_.data(), passes_.length(), inverse_slots_.data(), block);
  passes_.run(block);
  kernels.multiply(block, chirps_.data(), length_, nullptr, block);
}

template class Passes<float>;
template class Passes<double>;
template class BlockPlan<float>;
template class BlockPlan<double>;

}  // namespace shoal::cpu
