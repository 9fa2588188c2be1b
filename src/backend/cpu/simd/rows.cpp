// The rows of softmax, norms, an LSTM and an optimiser, on vectors.

#include <cmath>

#include "backend/cpu/simd/simd.h"
#include "backend/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/rows.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backend/cpu/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {
namespace {

/// The sum of `term(tag, index)` over `[0, count)`, in blocks so that rounding does not pile up.
template <class Term>
HWY_INLINE float sum_of(std::size_t count, Term term) {
  constexpr std::size_t block = 1024;
  const hn::ScalableTag<float> d;
  const std::size_t whole = count - count % hn::Lanes(d);
  double total = 0;
  for (std::size_t first = 0; first < whole; first += block) {
    auto sums = hn::Zero(d);
    for (std::size_t at = first; at < HWY_MIN(whole, first + block); at += hn::Lanes(d)) {
      sums = hn::Add(sums, term(d, at));
    }
    total += hn::GetLane(hn::SumOfLanes(d, sums));
  }
  for (std::size_t at = whole; at < count; ++at) {
    total += hn::GetLane(term(hn::CappedTag<float, 1>(), at));
  }
  return static_cast<float>(total);
}

float largest_of(const float* input, std::size_t count) {
  const hn::ScalableTag<float> d;
  auto lanes = hn::Set(d, input[0]);
  std::size_t at = 0;
  for (; at + hn::Lanes(d) <= count; at += hn::Lanes(d)) {
    lanes = hn::Max(lanes, hn::LoadU(d, input + at));
  }
  float largest = hn::GetLane(hn::MaxOfLanes(d, lanes));
  for (; at < count; ++at) largest = HWY_MAX(largest, input[at]);
  return largest;
}

void softmax(const float* input, std::int64_t count, float* output) {
  const float largest = largest_of(input, count);
  const float scale = 1 / sum_of(count, [=](auto d, std::size_t at) HWY_ATTR {
                        const auto weight =
                            exp_bounded(d, hn::Sub(hn::LoadU(d, input + at), hn::Set(d, largest)));
                        hn::StoreU(weight, d, output + at);
                        return weight;
                      });
  for_vectors<float>(count, [=](auto d, std::size_t at) HWY_ATTR {
    hn::StoreU(hn::Mul(hn::LoadU(d, output + at), hn::Set(d, scale)), d, output + at);
  });
}

std::array<float, 3> cross_entropy(const float* logits, std::int64_t count, std::int64_t target,
                                   float smoothing) {
  const float largest = largest_of(logits, count);
  const auto shifted = [=](auto d, std::size_t at) HWY_ATTR {
    return hn::Sub(hn::LoadU(d, logits + at), hn::Set(d, largest));
  };
  const float logarithm = std::log(sum_of(
      count, [=](auto d, std::size_t at) HWY_ATTR { return exp_bounded(d, shifted(d, at)); }));
  float aimed = logits[target] - largest;
  if (smoothing > 0)
    aimed = std::lerp(aimed, sum_of(count, shifted) / static_cast<float>(count), smoothing);
  return {logarithm - aimed, logarithm, largest};
}

/// A row less its mean, over its deviation.
class Normal {
 public:
  HWY_ATTR Normal(work::LayerNorm norm, const float* input, std::int64_t count) : input_(input) {
    const auto length = static_cast<float>(count);
    if (norm.centred) mean_ = sum_of(count, *this) / length;
    const float squares = sum_of(count, [this](auto d, std::size_t at) HWY_ATTR {
      return hn::Mul((*this)(d, at), (*this)(d, at));
    });
    scale_ = 1 / std::sqrt(squares / length + static_cast<float>(norm.epsilon));
  }

  [[nodiscard]] float scale() const { return scale_; }

  template <class D>
  HWY_INLINE hn::Vec<D> operator()(D d, std::size_t at) const {
    return hn::Mul(hn::Sub(hn::LoadU(d, input_ + at), hn::Set(d, mean_)), hn::Set(d, scale_));
  }

 private:
  const float* input_;
  float mean_ = 0;
  float scale_ = 1;
};

void layer_norm(work::LayerNorm norm, const float* input, const float* weight, const float* bias,
                std::int64_t count, float* output) {
  const Normal normal(norm, input, count);
  for_vectors<float>(count, [=](auto d, std::size_t at) HWY_ATTR {
    hn::StoreU(hn::MulAdd(normal(d, at), hn::LoadU(d, weight + at), hn::LoadU(d, bias + at)), d,
               output + at);
  });
}

void norm_gradient(work::LayerNorm norm, const float* input, const float* weight,
                   const float* given, std::int64_t count, float* of_input, float* of_weight) {
  const Normal normal(norm, input, count);
  const auto slope = [=](auto d, std::size_t at) HWY_ATTR {
    return hn::Mul(hn::LoadU(d, given + at), hn::LoadU(d, weight + at));
  };
  const auto length = static_cast<float>(count);
  const float pull = norm.centred ? sum_of(count, slope) / length : 0;
  const float lean = sum_of(count, [=](auto d, std::size_t at)
                                       HWY_ATTR { return hn::Mul(slope(d, at), normal(d, at)); }) /
                     length;
  for_vectors<float>(count, [=](auto d, std::size_t at) HWY_ATTR {
    const auto unit = normal(d, at);
    const auto rest =
        hn::NegMulAdd(unit, hn::Set(d, lean), hn::Sub(slope(d, at), hn::Set(d, pull)));
    hn::StoreU(hn::Mul(unit, hn::LoadU(d, given + at)), d, of_weight + at);
    hn::StoreU(hn::Mul(rest, hn::Set(d, normal.scale())), d, of_input + at);
  });
}

void softmax_gradient(const float* weights, float scale, std::int64_t count, float* slopes) {
  const float expected = sum_of(count, [=](auto d, std::size_t at) HWY_ATTR {
    return hn::Mul(hn::LoadU(d, weights + at), hn::LoadU(d, slopes + at));
  });
  for_vectors<float>(count, [=](auto d, std::size_t at) HWY_ATTR {
    const auto excess = hn::Sub(hn::LoadU(d, slopes + at), hn::Set(d, expected));
    hn::StoreU(hn::Mul(hn::Mul(excess, hn::Set(d, scale)), hn::LoadU(d, weights + at)), d,
               slopes + at);
  });
}

void adam(const AdamArguments& arguments, std::int64_t from, std::int64_t to) {
  const AdamArguments given = arguments;  // a copy that no store can alias
  const auto narrow = [](double value) { return static_cast<float>(value); };
  const float stride = given.rates[0] * given.rates[1];
  const float correction = given.rates[2];
  const float kept = narrow(1 - given.rates[0] * given.work.decay);
  for_vectors<float>(to - from, [=](auto d, std::size_t offset) HWY_ATTR {
    const std::size_t at = from + offset;
    const auto blend = [&](const float* moment, auto fresh, double beta) HWY_ATTR {
      return hn::MulAdd(hn::LoadU(d, moment + at), hn::Set(d, narrow(beta)),
                        hn::Mul(fresh, hn::Set(d, narrow(1 - beta))));
    };
    const auto slope = hn::Mul(hn::LoadU(d, given.gradient + at), hn::Set(d, given.scale));
    const auto mean = blend(given.mean, slope, given.work.beta1);
    const auto square = blend(given.square, hn::Mul(slope, slope), given.work.beta2);
    const auto spread = hn::Add(hn::Sqrt(hn::Mul(square, hn::Set(d, correction))),
                                hn::Set(d, narrow(given.work.epsilon)));
    const auto decayed = hn::Mul(hn::LoadU(d, given.weight + at), hn::Set(d, kept));
    hn::StoreU(hn::NegMulAdd(hn::Div(mean, spread), hn::Set(d, stride), decayed), d,
               given.new_weight + at);
    hn::StoreU(mean, d, given.new_mean + at);
    hn::StoreU(square, d, given.new_square + at);
  });
}

void masked_softmax(float* scores, float scale, const float* mask, std::int64_t count) {
  for_vectors<float>(count, [=](auto d, std::size_t at) HWY_ATTR {
    hn::StoreU(hn::MulAdd(hn::LoadU(d, scores + at), hn::Set(d, scale), hn::LoadU(d, mask + at)), d,
               scores + at);
  });
  softmax(scores, count, scores);
}

void moments(const float* input, std::int64_t rows, std::int64_t width, float* means,
             float* squares) {
  const float share = 1 / static_cast<float>(rows);
  if (width == 1) {
    const float mean = share * sum_of(rows, [=](auto d, std::size_t at)
                                                HWY_ATTR { return hn::LoadU(d, input + at); });
    *means = mean;
    *squares = sum_of(rows, [=](auto d, std::size_t at) HWY_ATTR {
      const auto centred = hn::Sub(hn::LoadU(d, input + at), hn::Set(d, mean));
      return hn::Mul(centred, centred);
    });
    return;
  }
  // Row by row, so that memory is read in order.
  std::fill_n(means, width, 0.0F);
  std::fill_n(squares, width, 0.0F);
  for (const float* row = input; row != input + rows * width; row += width) {
    for_vectors<float>(width, [=](auto d, std::size_t at) HWY_ATTR {
      hn::StoreU(hn::MulAdd(hn::LoadU(d, row + at), hn::Set(d, share), hn::LoadU(d, means + at)), d,
                 means + at);
    });
  }
  for (const float* row = input; row != input + rows * width; row += width) {
    for_vectors<float>(width, [=](auto d, std::size_t at) HWY_ATTR {
      const auto centred = hn::Sub(hn::LoadU(d, row + at), hn::LoadU(d, means + at));
      hn::StoreU(hn::MulAdd(centred, centred, hn::LoadU(d, squares + at)), d, squares + at);
    });
  }
}

void lstm_cell(const float* gates, std::int64_t units, float* cell, float* hidden) {
  for_vectors<float>(units, [=](auto d, std::size_t at) HWY_ATTR {
    const auto input = sigmoid(d, hn::LoadU(d, gates + at));
    const auto output = sigmoid(d, hn::LoadU(d, gates + units + at));
    const auto forget = sigmoid(d, hn::LoadU(d, gates + 2 * units + at));
    const auto fresh = tanh(d, hn::LoadU(d, gates + 3 * units + at));
    const auto state = hn::MulAdd(forget, hn::LoadU(d, cell + at), hn::Mul(input, fresh));
    hn::StoreU(state, d, cell + at);
    hn::StoreU(hn::Mul(output, tanh(d, state)), d, hidden + at);
  });
}

RowKernels find_rows() {
  return {softmax, layer_norm,     norm_gradient, cross_entropy, softmax_gradient,
          adam,    masked_softmax, moments,       lstm_cell};
}

}  // namespace
}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::cpu {

HWY_EXPORT(find_rows);

RowKernels row_kernels() { return HWY_DYNAMIC_DISPATCH(find_rows)(); }

}  // namespace shoal::cpu
#endif
