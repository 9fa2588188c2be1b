#include "backend/cpu/backend.h"

#include <cstring>

#include "backend/cpu/kernels.h"
#include "backend/cpu/simd.h"

namespace shoal::cpu {
namespace {

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] const DeviceInfo& info() const override { return info_; }

  Kernel prepare(const Launch& launch) override {
    Routine routine =
        std::visit([&](const auto& work) { return cpu::prepare(work, launch); }, launch.work);
    return [routine = std::move(routine), bytes = launch.output.bytes()](Inputs inputs) {
      Memory output = allocate_pooled(bytes);
      routine(inputs, static_cast<std::byte*>(output.get()));
      return std::make_shared<Storage>(bytes, std::shared_ptr<const void>(std::move(output)));
    };
  }

  Memory upload(std::span<const std::byte> host) override {
    Memory memory = allocate_pooled(host.size());
    std::memcpy(memory.get(), host.data(), host.size());
    return memory;
  }

  void download(const Memory& memory, std::span<std::byte> host) override {
    std::memcpy(host.data(), memory.get(), host.size());
  }

 private:
  DeviceInfo info_{"cpu", instruction_set(), "", false, {"f64"}, max_elements};
};

}  // namespace

Memory packed_weights(Storage& storage, const Operand& operand, std::size_t bytes,
                      const std::function<void(void*)>& pack) {
  const auto make = [&] {
    Memory memory = operand.constant ? allocate_exact(bytes) : allocate_pooled(bytes);
    pack(memory.get());
    return memory;
  };
  return operand.constant ? storage.packed(backend(), operand.layout, make) : make();
}

Backend& backend() {
  // Never destroyed, because a static object's destructor may still compute.
  static auto* const instance = new CpuBackend;
  return *instance;
}

}  // namespace shoal::cpu
