#include "core/elementwise.h"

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

}  // namespace shoal
