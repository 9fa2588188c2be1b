#include "runtime/storage.h"

#include <utility>

#include "runtime/backend.h"

namespace shoal {

SharedError either(SharedError a, const SharedError& b) {
  if (!b || b->is_covered_by(a.get())) return a;
  if (a && !a->is_covered_by(b.get())) a->raise();
  return b;
}

Storage::Storage(std::size_t bytes, std::shared_ptr<const void> host)
    : bytes_(bytes),
      host_data_(static_cast<const std::byte*>(host.get())),
      host_(std::move(host)) {}

Storage::Storage(std::size_t bytes, Loader loader) : bytes_(bytes), loader_(std::move(loader)) {}

Storage::Storage(std::size_t bytes, Backend& device, Memory memory, SharedError error)
    : bytes_(bytes), error_(std::move(error)), device_(&device) {
  if (device.is_host()) {
    host_data_ = static_cast<const std::byte*>(memory.get());
    host_ = std::move(memory);
  } else {
    on_device_ = std::move(memory);
  }
}

const std::byte* Storage::host() {
  if (is_on_host()) return host_data_;
  Memory memory = loader_ ? load() : allocate_pooled(bytes_);
  if (!loader_) {
    if (error_) error_->raise();
    const std::shared_ptr<Storage> source = alias();
    source->device_->download(source->on_device_, {static_cast<std::byte*>(memory.get()), bytes_});
  }
  const std::scoped_lock lock(mutex_);
  if (!host_) {
    host_ = memory;
    host_data_ = static_cast<const std::byte*>(memory.get());
  }
  return host_data_;
}

Memory Storage::load() const {
  if (const std::scoped_lock lock(mutex_); Memory copy = read_ahead_.lock()) return copy;
  Memory memory = allocate_exact(bytes_);
  loader_(memory.get());
  return memory;
}

Memory Storage::read_ahead(Memory room) {
  loader_(room.get());
  // A weak pointer to `room` itself could keep its memory, which may lie beside its counts.
  Memory copy(room.get(), [room](void*) mutable { room.reset(); });
  const std::scoped_lock lock(mutex_);
  read_ahead_ = copy;
  return copy;
}

Memory Storage::on(Backend& device) {
  if (const std::scoped_lock lock(mutex_); device_ == &device) return on_device_;
  const std::shared_ptr<Storage> loaded = loader_ ? alias() : nullptr;
  Memory memory = device.upload({loaded ? loaded->host() : host(), bytes_});
  const std::scoped_lock lock(mutex_);
  if (device_ != &device) {
    std::swap(on_device_, memory);
    device_ = &device;
  }
  return on_device_;
}

std::shared_ptr<Storage> Storage::alias() const {
  auto twin = std::make_shared<Storage>(bytes_, loader_);
  twin->error_ = error_;
  const std::scoped_lock lock(mutex_);
  twin->host_ = host_;
  twin->host_data_ = host_data_.load();
  twin->read_ahead_ = read_ahead_;
  twin->device_ = device_;
  twin->on_device_ = on_device_;
  return twin;
}

Memory Storage::donate(const Backend& device) {
  if (device_ != &device) return nullptr;
  Memory memory = device.is_host() ? std::const_pointer_cast<void>(host_) : on_device_;
  return memory.use_count() == 2 ? memory : nullptr;
}

}  // namespace shoal
