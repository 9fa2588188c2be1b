#include "runtime/indices.h"

namespace shoal {
namespace {

template <class T>
std::vector<std::int64_t> widened(Storage& storage, const Layout& layout) {
  const T* const first = reinterpret_cast<const T*>(storage.host()) + layout.offset;
  return {first, first + layout.size()};
}

}  // namespace

std::vector<std::int64_t> checked_indices(Storage& storage, const Layout& layout,
                                          std::int64_t length) {
  std::vector<std::int64_t> indices = layout.dtype == DType::i32
                                          ? widened<std::int32_t>(storage, layout)
                                          : widened<std::int64_t>(storage, layout);
  for (std::int64_t& index : indices) {
    if (index >= 0 && index < length) continue;
    check_index(index, length);
    index += length;
  }
  return indices;
}

}  // namespace shoal
