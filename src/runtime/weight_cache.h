#pragma once

// The other forms that a constant is kept in, such as a kernel's packing or its f16 copy.

#include <functional>
#include <mutex>
#include <string_view>
#include <vector>

#include "base/layout.h"
#include "platform/memory.h"
#include "runtime/blocks.h"

namespace shoal {

class Backend;
class Storage;

struct WeightFormat {
  /// A literal, such as "panels".
  std::string_view name;
  /// Null if the form suits any device.
  const Backend* backend = nullptr;
  /// The part of the weights that it holds.
  Layout view = {};

  bool operator==(const WeightFormat&) const = default;
};

class WeightCache {
 public:
  /// Only the first result of `make` is kept. It may be null.
  Memory find_or_make(const WeightFormat& format, const std::function<Memory()>& make);

 private:
  std::mutex mutex_;
  std::vector<std::pair<WeightFormat, Memory>> entries_;
};

/// `weights` in `format`. `convert` is given an alias of them, since a copy that was loaded or
/// uploaded only for it would double a model's memory.
Memory in_format(Storage& weights, const WeightFormat& format,
                 const std::function<Memory(Storage&)>& convert);

/// A range of the host's copy as a storage of its own, which is the same one each time.
std::shared_ptr<Storage> part_of(Storage& weights, std::int64_t first_byte, std::int64_t bytes);

/// f32 weights rounded to f16, which is the same storage each time. It is null if that would cost
/// more than f16's precision, because they are too large or too small.
std::shared_ptr<Storage> narrowed(Storage& weights);

/// The same question for the weights that `view` has in blocks, which kernels round as they unpack.
bool blocks_suit_f16(Storage& weights, const Layout& view, const BlockFormat& format);

}  // namespace shoal
