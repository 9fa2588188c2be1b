#include "graph/read_ahead.h"

#include <algorithm>
#include <utility>

#include "graph/fold.h"
#include "graph/opening_device.h"
#include "platform/memory_pool.h"
#include "platform/os.h"
#include "runtime/parallel.h"
#include "runtime/storage.h"

namespace shoal {
namespace {

DeferredWeights*& collected_weights() {
  thread_local DeferredWeights* weights = nullptr;
  return weights;
}

/// A wrong guess only wastes the reading.
bool will_round_weights(const DeviceInfo& device, Precision precision) {
  if (precision != Precision::automatic) return precision == Precision::f16;
  return !device.software && std::ranges::count(device.features, "matrices") > 0;
}

/// It keeps the pool alive, since another thread that needs the weight may hold on to it.
Memory borrow_from(const std::shared_ptr<MemoryPool>& pool, std::size_t bytes) {
  struct Loan {
    std::shared_ptr<MemoryPool> pool;
    Memory block;
  };
  const auto loan = std::make_shared<Loan>(Loan{pool, pool->acquire(bytes)});
  return {loan, loan->block.get()};
}

}  // namespace

DeferredWeights::Collector::Collector(DeferredWeights& weights)
    : outer_(std::exchange(collected_weights(), &weights)) {}

DeferredWeights::Collector::~Collector() { collected_weights() = outer_; }

void DeferredWeights::collect(const std::shared_ptr<Storage>& storage, DType dtype) {
  if (collected_weights() == nullptr) return;
  const bool is_large = std::cmp_greater(storage->bytes() / sizeof(float), small_enough_to_fold);
  collected_weights()->weights_.push_back({storage, dtype == DType::f32 && is_large});
}

std::vector<Memory> DeferredWeights::read_ahead(Precision precision) const {
  // A browser keeps a model's files outside the module's small memory.
  if constexpr (has_event_loop) return {};
  const DeviceInfo& device = expected_device();
  if (device.id == "cpu") return {};
  const bool rounds = will_round_weights(device, precision);

  // Fresh pages for every weight would also slow the driver's start, which maps memory too.
  const auto scratch = std::make_shared<MemoryPool>(allocate_exact);
  std::vector<Memory> copies(weights_.size());
  parallel_for(std::ssize(weights_), [&](std::int64_t at) {
    std::shared_ptr<Storage> storage = weights_[at].storage.lock();
    if (!storage || storage->is_on_host()) return;
    Memory floats;
    if (rounds && weights_[at].may_round) {
      floats = storage->read_ahead(borrow_from(scratch, storage->bytes()));
      storage = narrowed(*storage);
    }
    if (storage) copies[at] = storage->read_ahead(allocate_exact(storage->bytes()));
  });
  return copies;
}

}  // namespace shoal
