#pragma once

#include <shoal/array.h>
#include <shoal/precision.h>

#include <memory>
#include <vector>

#include "platform/memory.h"

namespace shoal {

class Storage;

/// A model's constants that are read or computed only when they are needed.
class DeferredWeights {
 public:
  /// While it lives, each `deferred_constant` that this thread makes joins `weights`.
  class Collector {
   public:
    explicit Collector(DeferredWeights& weights);
    ~Collector();
    Collector(const Collector&) = delete;
    Collector& operator=(const Collector&) = delete;

   private:
    DeferredWeights* outer_;
  };

  static void collect(const std::shared_ptr<Storage>& storage, DType dtype);

  /// Reads them on all cores, in the form that the current GPU will upload. It does not wait for
  /// that GPU to open. The copies last as long as the result, which is empty on the CPU.
  [[nodiscard]] std::vector<Memory> read_ahead(Precision precision) const;

 private:
  struct Weight {
    std::weak_ptr<Storage> storage;
    bool may_round;
  };

  std::vector<Weight> weights_;
};

}  // namespace shoal
