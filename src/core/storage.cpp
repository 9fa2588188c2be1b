#include "core/storage.h"

#include <new>

#include "core/backend.h"
#include "core/error_kinds.h"
#include "core/halves.h"
#include "core/os.h"
#include "core/pool.h"

namespace shoal {

namespace {

constexpr std::size_t alignment = 64;

#ifdef __SANITIZE_ADDRESS__
/// The sanitizer guards only the heap, and only the very ends of a block.
Memory try_to_allocate(std::size_t bytes) {
  constexpr std::align_val_t aligned{alignment};
  return {::operator new(bytes, aligned, std::nothrow),
          [](void* block) { ::operator delete(block, aligned); }};
}
#else
Memory try_to_allocate(std::size_t bytes) {
  // In the heap, the holes that weights leave as they are packed would stay resident.
  constexpr std::size_t least_mapped = std::size_t{256} << 10U;
  if (bytes >= least_mapped) return map_pages(bytes);
  // Several times quicker than asking for the alignment.
  std::size_t room = bytes + alignment;
  auto block =
      std::make_shared_for_overwrite<std::byte[]>(room);  // NOLINT(modernize-avoid-c-arrays)
  void* start = block.get();
  return {std::move(block), std::align(alignment, bytes, start, room)};
}
#endif

}  // namespace

Memory allocate_exact(std::size_t bytes) {
  // A system that overcommits would grant it, and kill the process once it is written.
  static const auto usable = static_cast<std::size_t>(usable_memory_bytes());
  if (bytes > usable) {
    fail_as<OutOfMemory>("out of memory for an array of {} bytes: there are {} in all", bytes,
                         usable);
  }
  Memory memory = try_to_allocate(bytes);
  if (!memory) fail_as<OutOfMemory>("out of memory for an array of {} bytes", bytes);
  return memory;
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

const std::shared_ptr<Storage>& Storage::narrowed() {
  if (narrowed_) return *narrowed_;
  const std::size_t count = bytes_ / sizeof(float);
  const auto values_of = [count](Storage& source) {
    return std::span(reinterpret_cast<const float*>(source.host()), count);
  };
  // The new storage may outlive this one. A copy that is loaded for it is dropped after use.
  if (!loader_) host();
  const auto twin = [bytes = bytes_, loader = loader_, kept = loader_ ? nullptr : host_] {
    return kept ? Storage(bytes, kept) : Storage(bytes, loader);
  };
  if (Storage source = twin(); !suit_f16(values_of(source))) return narrowed_.emplace();
  drop_reloadable_host_copy();
  return narrowed_.emplace(std::make_shared<Storage>(count * sizeof(Half), [=](void* halves) {
    Storage source = twin();
    round_to_f16(values_of(source), static_cast<Half*>(halves));
  }));
}

void Storage::drop_reloadable_host_copy() {
  if (loader_) host_.reset();
}

}  // namespace shoal
