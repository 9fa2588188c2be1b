// Every elementwise function for every type, an element at a time.

#include "backend/cpu/functions.h"

#include "backend/cpu/scalar_math.h"
#include "backend/cpu/simd/conversions.h"
#include "base/convert.h"

namespace shoal::cpu {
namespace {

template <class T>
T element(Argument argument, std::size_t index) {
  return static_cast<const T*>(argument.data)[index & argument.mask];
}

/// The type that arithmetic on `T` is done in.
template <class T>
using Computed = std::conditional_t<is_16_bit_float_v<T>, float,
                                    std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>>;

template <class T, int arity, OpResult result, class Form>
void apply(void* output, const Argument* arguments, std::size_t count) {
  using Result = std::conditional_t<result == OpResult::boolean, bool, T>;
  const Argument a = arguments[0];
  const Argument b = arguments[arity - 1];
  for (std::size_t index = 0; index < count; ++index) {
    static_cast<Result*>(output)[index] = convert<Result>(Form()(
        convert<Computed<T>>(element<T>(a, index)), convert<Computed<T>>(element<T>(b, index))));
  }
}

template <int arity, OpDomain domain, OpResult result, class Form>
Function instance(DType dtype, Form /*form*/) {
  return visit_dtype(dtype, []<class T>(T) -> Function {
    if constexpr (domain == (std::is_integral_v<T> ? OpDomain::floats : OpDomain::integers)) {
      return nullptr;
    } else {
      return apply<T, arity, result, Form>;
    }
  });
}

template <class From, class To>
void cast(void* output, const Argument* arguments, std::size_t count) {
  const Argument a = arguments[0];
  for (std::size_t index = 0; index < count; ++index) {
    static_cast<To*>(output)[index] = convert<To>(element<From>(a, index));
  }
}

void widen_halves(void* output, const Argument* arguments, std::size_t count) {
  if (arguments[0].mask == 0) return cast<Half, float>(output, arguments, count);
  widen(static_cast<const Half*>(arguments[0].data), static_cast<std::int64_t>(count),
        static_cast<float*>(output));
}

template <class T>
void where(void* output, const Argument* arguments, std::size_t count) {
  const Argument condition = arguments[0];
  const Argument a = arguments[1];
  const Argument b = arguments[2];
  for (std::size_t index = 0; index < count; ++index) {
    static_cast<T*>(output)[index] =
        element<bool>(condition, index) ? element<T>(a, index) : element<T>(b, index);
  }
}

}  // namespace

Function find_function(Op op, DType from, DType to) {
  const bool has_vectors = from == DType::f32 || from == DType::f64;
  if (const Function fast = has_vectors ? vector_function(op, from) : nullptr) return fast;
  if (const Function fast = op == Op::cast ? vector_cast(from, to) : nullptr) return fast;
  if (op == Op::cast && from == DType::f16 && to == DType::f32) return widen_halves;
  switch (op) {
#define SHOAL_ROW(name, arity, domain, result, form, wgsl)      \
  case Op::name:                                                \
    return instance<arity, OpDomain::domain, OpResult::result>( \
        from, [](auto a, [[maybe_unused]] auto b) { return form; });
    SHOAL_ELEMENTWISE_TABLE(SHOAL_ROW)
#undef SHOAL_ROW
    case Op::where:
      return visit_dtype(to, []<class T>(T) -> Function { return where<T>; });
    default:
      return visit_dtype(from, [&]<class From>(From) {
        return visit_dtype(to, []<class To>(To) -> Function { return cast<From, To>; });
      });
  }
}

}  // namespace shoal::cpu
