// Transforms of lines that are too long or too few to take a lane each. A line is read as a matrix
// (the four-step method): its columns are transformed, twiddled and stored as rows of the output,
// whose columns are then transformed in place. Both are batches, which divide the work. A length
// with no such split becomes a convolution of one that has (Bluestein).

#include "backend/cpu/fft/line.h"

#include <algorithm>
#include <cmath>

#include "backend/cpu/kernels.h"
#include "base/shape.h"

namespace shoal::cpu {
namespace {

/// The divisor of `length` that is nearest its root from below, by preference one that leaves both
/// sides whole vectors.
std::int64_t shorter_side(std::int64_t length, std::int64_t lanes) {
  std::int64_t best = 1;
  std::int64_t best_score = 0;
  for (std::int64_t side = 1; side * side <= length; ++side) {
    if (length % side != 0) continue;
    const std::int64_t score =
        side * (side % lanes == 0 ? 2 : 1) * (length / side % lanes == 0 ? 2 : 1);
    if (score > best_score) {
      best = side;
      best_score = score;
    }
  }
  return best;
}

template <class T>
struct Line {
  explicit Line(std::int64_t length)
      : memory(allocate_pooled(length * sizeof(std::complex<T>))),
        data(static_cast<std::complex<T>*>(memory.get())) {}

  [[nodiscard]] const T* parts() const { return reinterpret_cast<const T*>(data); }

  Memory memory;
  std::complex<T>* data;
};

template <class Body>
void for_each_index(std::int64_t count, const Body& body) {
  parallel_ranges(count, task_elements, [&](std::int64_t from, std::int64_t to) {
    for (std::int64_t index = from; index < to; ++index) body(index);
  });
}

template <class T>
void multiply(const std::complex<T>* line, T sign, const Table<T>& factors, std::complex<T> scales,
              std::complex<T>* target) {
  parallel_ranges(std::ssize(factors), task_elements, [&](std::int64_t from, std::int64_t to) {
    fourier_kernels<T>().multiply_line(line + from, sign, factors.data() + from, scales, to - from,
                                       target + from);
  });
}

}  // namespace

template <class T>
SplitPlan<T>::SplitPlan(std::int64_t rows, std::int64_t columns, bool real)
    : rows_(rows),
      kept_rows_(real ? rows / 2 + 1 : rows),
      columns_(columns),
      first_(real ? FourierKind::from_real : FourierKind::whole, rows),
      second_(FourierKind::whole, columns) {
  const std::int64_t lanes = fourier_kernels<T>().lanes;
  block_twiddles_ = tabulate<T>(ceil_div(columns, lanes) * kept_rows_, [&](std::int64_t i) {
    return unit_root(i / kept_rows_ * lanes * (i % kept_rows_), rows * columns);
  });
  lane_twiddles_ = allocate_exact(kept_rows_ * lanes * sizeof(Complex));
  T* cell = static_cast<T*>(lane_twiddles_.get());
  for (std::int64_t row = 0; row < kept_rows_; ++row, cell += 2 * lanes) {
    for (std::int64_t lane = 0; lane < lanes; ++lane) {
      const Complex root(unit_root(row * lane, rows * columns));
      cell[lane] = root.real();
      cell[lanes + lane] = root.imag();
    }
  }
}

template <class T>
std::size_t SplitPlan<T>::bytes() const {
  return first_.bytes() + second_.bytes() + bytes_of(block_twiddles_) +
         kept_rows_ * fourier_kernels<T>().lanes * sizeof(Complex);
}

template <class T>
void SplitPlan<T>::run(const T* input, Packing packing, T sign, Complex scales,
                       Complex* output) const {
  const FourierKernels<T>& kernels = fourier_kernels<T>();
  const std::int64_t width = packing == Packing::complex ? 2 : 1;
  T* const parts = reinterpret_cast<T*>(output);
  first_.run({.input = input,
              .input_lines = {packing, rows_, width * columns_, width},
              .output = parts,
              .output_lines = {Packing::complex, kept_rows_, 2, 2 * kept_rows_},
              .lines = columns_,
              .sign = sign,
              .finish = [&](T* block, std::int64_t column) {
                kernels.twist(block, block_twiddles_.data() + column / kernels.lanes * kept_rows_,
                              static_cast<const T*>(lane_twiddles_.get()), kept_rows_);
              }});
  const Lines lines{Packing::complex, columns_, 2 * kept_rows_, 2};
  second_.run({.input = parts,
               .input_lines = lines,
               .output = parts,
               .output_lines = lines,
               .lines = kept_rows_,
               .scales = scales});
}

template <class T>
void SplitPlan<T>::unfold(const Complex* kept, Complex* output) const {
  const std::int64_t middle = columns_ / 2;
  const std::int64_t grain = ceil_div(task_elements, rows_);
  parallel_ranges(middle + 1, grain, [&](std::int64_t from, std::int64_t to) {
    for (std::int64_t column = from; column < to; ++column) {
      Complex* const rest =
          std::copy_n(kept + column * kept_rows_, kept_rows_, output + column * rows_);
      if (column == middle) break;
      const Complex* const opposite = kept + (columns_ - column) * kept_rows_ - 1;
      for (std::int64_t i = 0; i < rows_ - kept_rows_; ++i) rest[i] = std::conj(opposite[-i]);
    }
  });
}

template <class T>
LinePlan<T>::LinePlan(FourierKind kind, std::int64_t length)
    : kind_(kind),
      pairs_(packs_pairs(kind, length)),
      length_(pairs_ ? length / 2 : length),
      untangling_(pairs_ ? untangling_factors<T>(length) : Table<T>()) {
  // A thinner matrix leaves most lanes empty, and a wider one makes blocks that no cache holds.
  constexpr std::int64_t thinnest = 4;
  constexpr std::int64_t widest = 1 << 16;
  const std::int64_t lanes = fourier_kernels<T>().lanes;
  const std::int64_t side = shorter_side(length_, lanes);
  if (has_small_factors(length_) || (side >= thinnest && length_ / side <= widest)) {
    split_.emplace(side, length_ / side, kind != FourierKind::whole && !pairs_);
    return;
  }
  const std::int64_t padded = convolution_length(2 * length_ - 1);
  const std::int64_t rows = shorter_side(padded, lanes);
  split_.emplace(rows, padded / rows, false);
  chirps_ = tabulate<T>(length_, [&](std::int64_t k) { return chirp(k, length_); });
  spectrum_.resize(padded);
  const T scale = T{1} / static_cast<T>(padded);
  split_->run(reinterpret_cast<const T*>(chirp_filter(chirps_, padded).data()), Packing::complex, 1,
              {scale, scale}, spectrum_.data());
}

template <class T>
std::size_t LinePlan<T>::bytes() const {
  return split_->bytes() + bytes_of(chirps_, spectrum_, untangling_);
}

template <class T>
void LinePlan<T>::run(const T* input, Packing packing, bool inverse, T scale, T* output) const {
  if (kind_ == FourierKind::whole) {
    const T sign = inverse ? -1 : 1;
    run_complex(input, packing, sign, {scale, sign * scale}, reinterpret_cast<Complex*>(output));
  } else if (kind_ == FourierKind::from_real) {
    from_real(input, scale, reinterpret_cast<Complex*>(output));
  } else {
    to_real(reinterpret_cast<const Complex*>(input), scale, output);
  }
}

template <class T>
void LinePlan<T>::run_complex(const T* input, Packing packing, T sign, Complex scales,
                              Complex* output) const {
  if (chirps_.empty()) {
    split_->run(input, packing, sign, scales, output);
    return;
  }
  const std::int64_t padded = std::ssize(spectrum_);
  const Line<T> signal(padded);
  const Line<T> product(padded);
  if (packing == Packing::complex) {
    multiply(reinterpret_cast<const Complex*>(input), sign, chirps_, {1, 1}, signal.data);
  } else {
    for_each_index(length_, [&](std::int64_t i) { signal.data[i] = chirps_[i] * input[i]; });
  }
  for_each_index(padded - length_, [&](std::int64_t i) { signal.data[length_ + i] = 0; });
  split_->run(signal.parts(), Packing::complex, 1, {1, 1}, product.data);
  multiply<T>(product.data, 1, spectrum_, {1, -1}, product.data);
  split_->run(product.parts(), Packing::complex, 1, {1, 1}, signal.data);
  multiply<T>(signal.data, -1, chirps_, scales, output);
}

template <class T>
void LinePlan<T>::from_real(const T* input, T scale, Complex* output) const {
  if (pairs_) {
    run_complex(input, Packing::complex, 1, {1, 1}, output);
    output[length_] = output[0];
    untangle(output, scale / 2);
    return;
  }
  if (chirps_.empty()) {
    const Line<T> kept(split_->output_length());
    split_->run(input, Packing::real, 1, {scale, scale}, kept.data);
    split_->unfold(kept.data, output);
  } else {
    const Line<T> whole(length_);
    run_complex(input, Packing::real, 1, {scale, scale}, whole.data);
    for_each_index(length_ / 2 + 1, [&](std::int64_t k) { output[k] = whole.data[k]; });
  }
  output[0].imag(0);  // a convolution leaves a rounding error here
}

template <class T>
void LinePlan<T>::to_real(const Complex* input, T scale, T* output) const {
  const Line<T> line((pairs_ ? length_ : length_ / 2) + 1);
  if (pairs_) {
    for_each_index(length_, [&](std::int64_t k) { line.data[k] = std::conj(input[k]); });
    line.data[0] = input[0].real();
    line.data[length_] = input[length_].real();
    untangle(line.data, 1);
    run_complex(line.parts(), Packing::complex, 1, {scale, -scale},
                reinterpret_cast<Complex*>(output));
    return;
  }
  // Through the Hartley transform, as in a batch.
  const auto to_hartley = [&](const Complex* spectrum) {
    output[0] = spectrum[0].real();
    for_each_index(length_ / 2, [&](std::int64_t i) {
      const Complex value = spectrum[i + 1];
      output[i + 1] = value.real() - value.imag();
      output[length_ - 1 - i] = value.real() + value.imag();
    });
  };
  to_hartley(input);
  from_real(output, scale, line.data);
  to_hartley(line.data);
}

template <class T>
void LinePlan<T>::untangle(Complex* line, T scale) const {
  parallel_ranges(std::ssize(untangling_), task_elements, [&](std::int64_t from, std::int64_t to) {
    fourier_kernels<T>().untangle_line(line, untangling_.data(), length_, scale, from, to);
  });
}

template class SplitPlan<float>;
template class SplitPlan<double>;
template class LinePlan<float>;
template class LinePlan<double>;

}  // namespace shoal::cpu
