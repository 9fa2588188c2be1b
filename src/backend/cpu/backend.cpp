#include "backend/cpu/backend.h"

#include <cstring>

#include "backend/cpu/kernels.h"
#include "backend/cpu/simd/simd.h"

namespace shoal::cpu {
namespace {

Kernel kernel_of(Routine routine) {
  return {[routine = std::move(routine)](Inputs inputs, Outputs outputs) {
    routine(inputs, static_cast<std::byte*>(outputs[0].get()));
    return nullptr;
  }};
}

Kernel kernel_of(Kernel kernel) { return kernel; }

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] const DeviceInfo& info() const override { return info_; }

  [[nodiscard]] const Capabilities& capabilities() const override { return capabilities_; }
  [[nodiscard]] bool is_host() const override { return true; }

  Kernel prepare(const Launch& launch) override {
    const auto of_work = [&]<class Work>(const Work& work) -> Kernel {
      if constexpr (std::is_same_v<Work, work::Custom>) {
        throw std::logic_error("a shader cannot run on the CPU");
      } else {
        return kernel_of(cpu::prepare(work, launch));
      }
    };
    return std::visit(of_work, launch.work);
  }

  Memory allocate(std::size_t bytes) override { return allocate_pooled(bytes); }

  Memory upload(std::span<const std::byte> host) override {
    Memory memory = allocate_pooled(host.size());
    std::memcpy(memory.get(), host.data(), host.size());
    return memory;
  }

  void download(const Memory& memory, std::span<std::byte> host) override {
    std::memcpy(host.data(), memory.get(), host.size());
  }

 private:
  Capabilities capabilities_{.expression_inputs = 12,
                             .lstm_units = max_elements,
                             .attention_features = max_elements,
                             .causal_attention_features = max_elements,
                             .attention_positions = max_elements,
                             .weight_bytes = max_elements,
                             .byte_kernels = true};
  DeviceInfo info_{"cpu", instruction_set(), "", false, {"f64"}, max_elements};
};

}  // namespace

Memory packed_weights(std::string_view format, Storage& storage, const Operand& operand,
                      std::size_t bytes, const std::function<void(Storage&, void*)>& pack) {
  const auto make = [&](Storage& source) {
    Memory memory = operand.constant ? allocate_exact(bytes) : allocate_pooled(bytes);
    pack(source, memory.get());
    return memory;
  };
  return operand.constant ? in_format(storage, {format, &backend(), operand.layout}, make)
                          : make(storage);
}

Backend& backend() {
  // Never destroyed, because a static object's destructor may still compute.
  static auto* const instance = new CpuBackend;
  return *instance;
}

}  // namespace shoal::cpu
