// Elementwise f32 functions, and the rows of softmax, norms and an LSTM, on vectors.

#include <cmath>

#include "backend/cpu/simd.h"
#include "backend/cpu/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd_functions.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backend/cpu/simd_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {
namespace {

template <class D>
HWY_INLINE hn::Vec<D> load(D d, Argument argument, std::size_t index) {
  return hn::LoadU(d, static_cast<const float*>(argument.data) + (index & argument.mask));
}

/// `Form` maps a tag and three vectors to one; it ignores those past its arity.
template <int arity, class Form>
void apply(void* output, const Argument* arguments, std::size_t count) {
  const Argument a = arguments[0];
  const Argument b = arguments[arity > 1 ? 1 : 0];
  const Argument c = arguments[arity - 1];
  for_vectors<float>(count, [=](auto d, std::size_t at) HWY_ATTR {
    hn::StoreU(Form()(d, load(d, a, at), load(d, b, at), load(d, c, at)), d,
               static_cast<float*>(output) + at);
  });
}

#define SHOAL_FORM(arity, expression)                                              \
  [] {                                                                             \
    const auto form = []([[maybe_unused]] auto d, auto a, [[maybe_unused]] auto b, \
                         [[maybe_unused]] auto c) HWY_ATTR { return expression; }; \
    return &apply<arity, decltype(form)>;                                          \
  }()

Function find_op(Op op) {
  switch (op) {
    case Op::negative:
      return SHOAL_FORM(1, hn::Neg(a));
    case Op::abs:
      return SHOAL_FORM(1, hn::Abs(a));
    case Op::floor:
      return SHOAL_FORM(1, hn::Floor(a));
    case Op::ceil:
      return SHOAL_FORM(1, hn::Ceil(a));
    case Op::round:
      return SHOAL_FORM(1, hn::Round(a));
    case Op::sqrt:
      return SHOAL_FORM(1, hn::Sqrt(a));
    case Op::exp:
      return SHOAL_FORM(1, exp(d, a));
    case Op::log:
      return SHOAL_FORM(1, log(d, a));
    case Op::sin:
      return SHOAL_FORM(1, sine<false>(d, a));
    case Op::cos:
      return SHOAL_FORM(1, sine<true>(d, a));
    case Op::arctan:
      return SHOAL_FORM(1, arctan(d, a));
    case Op::tanh:
      return SHOAL_FORM(1, tanh(d, a));
    case Op::erf:
      return SHOAL_FORM(1, erf(d, a));
    case Op::sigmoid:
      return SHOAL_FORM(1, sigmoid(d, a));
    case Op::gelu:
      return SHOAL_FORM(1, gelu(d, a));
    case Op::add:
      return SHOAL_FORM(2, hn::Add(a, b));
    case Op::subtract:
      return SHOAL_FORM(2, hn::Sub(a, b));
    case Op::multiply:
      return SHOAL_FORM(2, hn::Mul(a, b));
    case Op::divide:
      return SHOAL_FORM(2, hn::Div(a, b));
    case Op::maximum:
      return SHOAL_FORM(2, maximum(a, b));
    case Op::minimum:
      return SHOAL_FORM(2, minimum(a, b));
    default:
      return nullptr;
  }
}

Function find_pair(Pair pair) {
  switch (pair) {
    case Pair::multiply_add:
      return SHOAL_FORM(3, hn::MulAdd(a, b, c));
    case Pair::add_multiply:
      return SHOAL_FORM(3, hn::Mul(hn::Add(a, b), c));
    case Pair::add_maximum:
      return SHOAL_FORM(3, maximum(hn::Add(a, b), c));
    case Pair::maximum_minimum:
      return SHOAL_FORM(3, minimum(maximum(a, b), c));
    case Pair::multiply_divide:
      break;
  }
  return SHOAL_FORM(3, hn::Div(hn::Mul(a, b), c));
}

#undef SHOAL_FORM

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

void layer_norm(const float* input, const float* weight, const float* bias, float epsilon,
                std::int64_t count, float* output) {
  const auto length = static_cast<float>(count);
  const float mean =
      sum_of(count, [=](auto d, std::size_t at) HWY_ATTR { return hn::LoadU(d, input + at); }) /
      length;
  const auto centred = [=](auto d, std::size_t at)
                           HWY_ATTR { return hn::Sub(hn::LoadU(d, input + at), hn::Set(d, mean)); };
  const float squares = sum_of(count, [=](auto d, std::size_t at) HWY_ATTR {
    return hn::Mul(centred(d, at), centred(d, at));
  });
  const float scale = 1 / std::sqrt(squares / length + epsilon);
  for_vectors<float>(count, [=](auto d, std::size_t at) HWY_ATTR {
    const auto normal = hn::Mul(centred(d, at), hn::Set(d, scale));
    hn::StoreU(hn::MulAdd(normal, hn::LoadU(d, weight + at), hn::LoadU(d, bias + at)), d,
               output + at);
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

RowKernels find_rows() { return {softmax, layer_norm, masked_softmax, moments, lstm_cell}; }

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::cpu {

HWY_EXPORT(find_op);
HWY_EXPORT(find_pair);
HWY_EXPORT(find_rows);
HWY_EXPORT(target_name);

Function vector_function(Op op) { return HWY_DYNAMIC_DISPATCH(find_op)(op); }
Function vector_function(Pair pair) { return HWY_DYNAMIC_DISPATCH(find_pair)(pair); }
RowKernels row_kernels() { return HWY_DYNAMIC_DISPATCH(find_rows)(); }
const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace shoal::cpu
#endif
