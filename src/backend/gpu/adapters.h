#pragma once

#include <memory>
#include <vector>

#include "runtime/backend.h"

namespace shoal::gpu {

/// Every adapter, best first. They are looked up once.
const std::vector<DeviceInfo>& list_adapters();

[[noreturn]] void refuse_for_lack_of_adapters();

std::unique_ptr<Backend> open_adapter(std::size_t index);

}  // namespace shoal::gpu
