#pragma once

#include <functional>
#include <span>

#include "runtime/backend.h"

namespace shoal::cpu {

using Inputs = std::span<Storage* const>;
using Outputs = std::span<const Memory>;

/// Fills the output from the inputs.
using Routine = std::function<void(Inputs, std::byte* output)>;

Routine prepare(const work::Map& work, const Launch& launch);
Routine prepare(const work::Product& work, const Launch& launch);
Routine prepare(const work::Pool& work, const Launch& launch);
Routine prepare(const work::Reduce& work, const Launch& launch);
Routine prepare(const work::Softmax& work, const Launch& launch);
Routine prepare(const work::LayerNorm& work, const Launch& launch);
Routine prepare(const work::NormFactors& work, const Launch& launch);
Routine prepare(const work::Scan& work, const Launch& launch);
Routine prepare(const work::Sort& work, const Launch& launch);
Routine prepare(const work::Random& work, const Launch& launch);
Routine prepare(const work::Attention& work, const Launch& launch);
Routine prepare(const work::Lstm& work, const Launch& launch);
Routine prepare(const work::LayerNormGradient& work, const Launch& launch);
Routine prepare(const work::AttentionGradient& work, const Launch& launch);
Routine prepare(const work::CacheWrite& work, const Launch& launch);
Routine prepare(const work::CrossEntropy& work, const Launch& launch);
Routine prepare(const work::Scatter& work, const Launch& launch);
Routine prepare(const work::Take& work, const Launch& launch);
Routine prepare(const work::Concatenate& work, const Launch& launch);
Routine prepare(const work::Fourier& work, const Launch& launch);
Routine prepare(const work::Update& work, const Launch& launch);
Routine prepare(const work::Panel& work, const Launch& launch);
Routine prepare(const work::HostFunction& work, const Launch& launch);

/// Work with several outputs makes a whole kernel.
Kernel prepare(const work::AdamStep& work, const Launch& launch);
Kernel prepare(const work::CacheAttention& work, const Launch& launch);

bool suits_depthwise(const work::Product& work, const Launch& launch);
Routine prepare_depthwise(const work::Product& work, const Launch& launch);
Routine prepare_byte_product(const work::Product& work, const Launch& launch);
Routine prepare_block_product(const work::Product& work, const Launch& launch);
bool suits_spectral_conv(const work::Product& work, const Launch& launch);
Routine prepare_spectral_conv(const work::Product& work, const Launch& launch);
bool suits_picture_conv(const work::Product& work, const Launch& launch);
Routine prepare_picture_conv(const work::Product& work, const Launch& launch);
bool suits_winograd_conv(const work::Product& work, const Launch& launch);
/// `direct` is the same work in the direct form.
Routine prepare_winograd_conv(const work::Product& work, const Launch& launch, Routine direct);

/// The first element of `layout`.
template <class T = std::byte>
const T* first_element(Storage* storage, const Layout& layout) {
  return reinterpret_cast<const T*>(storage->host() + layout.offset * size_of(layout.dtype));
}

/// Weights as `pack` arranges them: kept if they are constant, and otherwise made for each run.
Memory packed_weights(std::string_view format, Storage& storage, const Operand& operand,
                      std::size_t bytes, const std::function<void(Storage&, void*)>& pack);

/// This thread's working memory for `Purpose`, aligned for any vector. It lasts until the next
/// call.
template <class Purpose, class T = std::byte>
T* scratch(std::size_t count) {
  thread_local Memory memory;
  thread_local std::size_t capacity = 0;
  if (count > capacity) {
    memory = allocate_exact(count * sizeof(T));
    capacity = count;
  }
  return static_cast<T*>(memory.get());
}

/// Less work than this, in elements, costs more to hand to another thread than to do.
inline constexpr std::int64_t task_elements = 16384;

}  // namespace shoal::cpu
