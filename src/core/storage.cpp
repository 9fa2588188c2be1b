#include "core/storage.h"

#include <new>

#include "core/backend.h"
#include "core/error_kinds.h"
#include "core/os.h"
#include "core/pool.h"

namespace shoal {

Memory allocate_exact(std::size_t bytes) {
  // Streaming through small pages is slowed by address translation, above all in a virtual machine.
  const bool huge = bytes >= huge_page_bytes;
  const std::align_val_t alignment{huge ? huge_page_bytes : 64};
  void* data = ::operator new(bytes, alignment, std::nothrow);
  if (data == nullptr) fail_as<OutOfMemory>("out of memory for an array of {} bytes", bytes);
  if (huge) prefer_huge_pages({static_cast<std::byte*>(data), bytes});
  return {data, [alignment](void* block) { ::operator delete(block, alignment); }};
}

Memory allocate_pooled(std::size_t bytes) {
  constexpr std::size_t smallest_pooled = std::size_t{64} << 10U;
  // Never destroyed, because static arrays may outlive it.
  static auto* const pool = new Pool(allocate_exact);
  return bytes < smallest_pooled ? allocate_exact(bytes) : pool->acquire(bytes);
}

Storage::Storage(std::size_t bytes, std::shared_ptr<const void> host)
    : bytes_(bytes), host_(std::move(host)) {}

Storage::Storage(std::size_t bytes, Loader loader) : bytes_(bytes), loader_(std::move(loader)) {}

Storage::Storage(std::size_t bytes, Backend& device, Memory memory)
    : bytes_(bytes), device_(&device), on_device_(std::move(memory)) {}

const std::byte* Storage::host() {
  if (!host_) {
    Memory memory = loader_ ? allocate_exact(bytes_) : allocate_pooled(bytes_);
    if (loader_) {
      loader_(memory.get());
    } else {
      device_->download(on_device_, {static_cast<std::byte*>(memory.get()), bytes_});
    }
    host_ = std::move(memory);
  }
  return static_cast<const std::byte*>(host_.get());
}

const std::byte* Storage::pinned_host() {
  const std::byte* data = host();
  loader_ = nullptr;
  return data;
}

const Memory& Storage::on(Backend& device) {
  if (device_ != &device) {
    on_device_ = device.upload({host(), bytes_});
    device_ = &device;
    drop_reloadable_host_copy();
  }
  return on_device_;
}

const Memory& Storage::packed(const Backend& backend, const Layout& view,
                              const std::function<Memory()>& pack) {
  for (const Packing& packing : packings_) {
    if (packing.backend == &backend && packing.view == view) return packing.memory;
  }
  const bool was_on_host = host_ != nullptr;
  const bool was_on_device = device_ != nullptr;
  packings_.push_back({&backend, view, pack()});
  // Copies that were made only for packing would double a model's memory.
  if (!was_on_host) drop_reloadable_host_copy();
  if (!was_on_device) {
    device_ = nullptr;
    on_device_.reset();
  }
  return packings_.back().memory;
}

const std::shared_ptr<Storage>& Storage::part(std::size_t first, std::size_t bytes) {
  std::shared_ptr<Storage>& part = parts_[{first, bytes}];
  if (!part) {
    const std::byte* const start = host() + first;
    part = std::make_shared<Storage>(bytes, std::shared_ptr<const void>(host_, start));
  }
  return part;
}

void Storage::drop_reloadable_host_copy() {
  if (loader_) host_.reset();
}

}  // namespace shoal
