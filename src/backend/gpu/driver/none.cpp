// The driver of a build for the CPU alone. It has no adapter, so nothing else can be asked of it.

#include "backend/gpu/driver/driver.h"

namespace shoal::driver {

const char* shoal_driver_message() {
  return "this build is for the CPU alone; build Shoal again with Rust 1.87 or later";
}

bool shoal_driver_adapter(std::size_t, AdapterInfo*) { return false; }

Status shoal_driver_open(std::size_t, const Limits*, std::uint8_t, Gpu**, Ticket*) {
  return Status::failed;
}
double shoal_driver_nanoseconds_per_tick(const Gpu*) { return 0; }
Status shoal_driver_create_buffer(const Gpu*, BufferKind, std::uint64_t, Buffer**) {
  return Status::failed;
}
Status shoal_driver_mapped(const Gpu*, const Buffer*, std::byte**) { return Status::failed; }
void shoal_driver_release_buffer(const Gpu*, Buffer*) {}
Status shoal_driver_create_pipeline(const Gpu*, const char*, std::uint32_t, std::uint32_t,
                                    std::uint32_t, Pipeline**, Ticket*) {
  return Status::failed;
}
Status shoal_driver_create_bindings(const Gpu*, const Pipeline*, const Buffer* const*, Bindings**) {
  return Status::failed;
}
void shoal_driver_release_bindings(const Gpu*, Bindings*) {}
Status shoal_driver_submit(const Gpu*, const Command*, std::size_t, const void*, std::size_t, bool,
                           Ticket*) {
  return Status::failed;
}
Status shoal_driver_wait(const Gpu*, Ticket, Ticket*) { return Status::failed; }

}  // namespace shoal::driver
