#include "runtime/elementwise.h"

#include <cstring>
#include <limits>

#include "base/convert.h"

namespace shoal {

const OpInfo& info_of(Op op) {
#define SHOAL_ROW(name, arity, domain, result, cpu, wgsl) \
  OpInfo{#name, arity, OpDomain::domain, OpResult::result, wgsl},
  static constexpr std::array table{SHOAL_ELEMENTWISE_TABLE(SHOAL_ROW) OpInfo{"cast", 1},
                                    OpInfo{"where", 3}, OpInfo{"input"}, OpInfo{"scalar"},
                                    OpInfo{"product"}};
#undef SHOAL_ROW
  return table.at(static_cast<std::size_t>(op));
}

std::uint64_t identity_bits(Op op, DType dtype) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const double value = op == Op::maximum    ? -infinity
                       : op == Op::minimum  ? infinity
                       : op == Op::multiply ? 1
                                            : 0;
  return visit_dtype(dtype, [&]<class T>(T) {
    const T element = convert<T>(value);  // an integer saturates
    std::uint64_t bits = 0;
    std::memcpy(&bits, &element, sizeof element);
    return bits;
  });
}

}  // namespace shoal
