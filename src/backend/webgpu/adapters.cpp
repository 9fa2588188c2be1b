#include "backend/webgpu/adapters.h"

#include "core/error.h"

namespace shoal::webgpu {

const std::vector<DeviceInfo>& list_adapters() {
  static const std::vector<DeviceInfo> none;
  return none;
}

std::unique_ptr<Backend> open_adapter(std::size_t index) { fail("there is no GPU {}", index); }

}  // namespace shoal::webgpu
