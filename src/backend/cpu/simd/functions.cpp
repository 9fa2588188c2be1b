// Elementwise functions of floats on vectors.

#include <cmath>

#include "backend/cpu/simd/limit.h"
#include "backend/cpu/simd/simd.h"
#include "backend/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/functions.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "backend/cpu/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {
namespace {

template <class D>
HWY_INLINE hn::Vec<D> load(D d, Argument argument, std::size_t index) {
  return hn::LoadU(d, static_cast<const hn::TFromD<D>*>(argument.data) + (index & argument.mask));
}

/// `Form` maps a tag and three vectors to one; it ignores those past its arity.
template <class T, int arity, class Form>
void apply(void* output, const Argument* arguments, std::size_t count) {
  const Argument a = arguments[0];
  const Argument b = arguments[arity > 1 ? 1 : 0];
  const Argument c = arguments[arity - 1];
  for_vectors<T>(count, [=](auto d, std::size_t at) HWY_ATTR {
    hn::StoreU(Form()(d, load(d, a, at), load(d, b, at), load(d, c, at)), d,
               static_cast<T*>(output) + at);
  });
}

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vectors' target attributes

// Activations, in place on several vectors at once: as many as fit in the registers.

/// The normal distribution's tail is 2 to the power of `erfc_positive`'s fit, rescaled.
struct Gelu {
  static constexpr int together = interleaved;

  template <class D, int count>
  HWY_INLINE void operator()(D d, hn::Vec<D> (&x)[count]) const {
    hn::Vec<D> sizes[count];
    hn::Vec<D> tails[count];
    SHOAL_EACH(v, count) sizes[v] = hn::Abs(x[v]);
    polynomials(d, sizes, tails, -1.0346855e-06F, 1.79799838e-05F, -8.7929115e-05F,
                -3.59773298e-04F, 7.32783234e-03F, -5.26556452e-02F, -0.459164962F, -1.15110896F,
                -1.0F);
    powers_of_two(d, tails);
    SHOAL_EACH(v, count) {
      const auto rest = hn::Sub(hn::Set(d, 1.0F), tails[v]);
      x[v] = hn::Mul(x[v], hn::IfThenElse(hn::Lt(x[v], hn::Zero(d)), tails[v], rest));
    }
  }
};

struct Sigmoid {
  static constexpr int together = interleaved / 2;

  template <class D, int count>
  HWY_INLINE void operator()(D d, hn::Vec<D> (&x)[count]) const {
    sigmoids(d, x);
  }
};

struct GeluTanh {
  static constexpr int together = interleaved / 2;

  template <class D, int count>
  HWY_INLINE void operator()(D d, hn::Vec<D> (&x)[count]) const {
    hn::Vec<D> gates[count];
    SHOAL_EACH(v, count)
    gates[v] = hn::Mul(x[v], polynomial(d, hn::Mul(x[v], x[v]), 0.0713548163F, 1.59576912F));
    sigmoids(d, gates);
    SHOAL_EACH(v, count) x[v] = hn::Mul(x[v], gates[v]);
  }
};

template <class Form, int count, class D>
HWY_INLINE void activate_vectors(D d, Argument input, std::size_t at, float* output) {
  constexpr std::size_t lanes = hn::MaxLanes(D());
  hn::Vec<D> x[count];
  SHOAL_EACH(v, count) x[v] = load(d, input, at + v * lanes);
  Form()(d, x);
  SHOAL_EACH(v, count) hn::StoreU(x[v], d, output + at + v * lanes);
}

// NOLINTEND(modernize-avoid-c-arrays)

template <class Form>
void activate(void* output, const Argument* arguments, std::size_t count) {
  const hn::ScalableTag<float> whole;
  constexpr std::size_t step = Form::together * hn::MaxLanes(whole);
  const Argument input = arguments[0];
  auto* const results = static_cast<float*>(output);
  std::size_t done = 0;
  for (; done + step <= count; done += step)
    activate_vectors<Form, Form::together>(whole, input, done, results);
  for_vectors<float>(count - done, [=](auto d, std::size_t at) HWY_ATTR {
    activate_vectors<Form, 1>(d, input, done + at, results);
  });
}

#define SHOAL_FORM(arity, expression)                                              \
  [] {                                                                             \
    const auto form = []([[maybe_unused]] auto d, auto a, [[maybe_unused]] auto b, \
                         [[maybe_unused]] auto c) HWY_ATTR { return expression; }; \
    return &apply<T, arity, decltype(form)>;                                       \
  }()

/// The functions that need no polynomial, and so serve f64 too.
template <class T>
Function find_arithmetic(Op op) {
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

Function find_op(Op op, DType dtype) {
  using T = float;
  if (dtype == DType::f64) return find_arithmetic<double>(op);
  switch (op) {
    case Op::exp:
      return SHOAL_FORM(1, exp(d, a));
    case Op::log:
      return SHOAL_FORM(1, log(d, a));
    case Op::expm1:
      return SHOAL_FORM(1, expm1(d, a));
    case Op::log1p:
      return SHOAL_FORM(1, log1p(d, a));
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
      return activate<Sigmoid>;
    case Op::gelu:
      return activate<Gelu>;
    case Op::gelu_tanh:
      return activate<GeluTanh>;
    default:
      return find_arithmetic<T>(op);
  }
}

Function find_pair(Pair pair) {
  using T = float;
  switch (pair) {
    case Pair::multiply_add:
      return SHOAL_FORM(3, hn::MulAdd(a, b, c));
    case Pair::add_add:
      return SHOAL_FORM(3, hn::Add(hn::Add(a, b), c));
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

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shoal::cpu {

HWY_EXPORT(find_op);
HWY_EXPORT(find_pair);
HWY_EXPORT(target_name);

Function vector_function(Op op, DType dtype) { return HWY_DYNAMIC_DISPATCH(find_op)(op, dtype); }
Function vector_function(Pair pair) { return HWY_DYNAMIC_DISPATCH(find_pair)(pair); }

const char* instruction_set() {
  limit_targets();
  return HWY_DYNAMIC_DISPATCH(target_name)();
}

}  // namespace shoal::cpu
#endif
