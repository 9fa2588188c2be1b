#pragma once

#include <memory>

#include "backend/webgpu/device.h"
#include "core/backend.h"

namespace shoal::webgpu {

std::unique_ptr<Backend> make_backend(const Adapter& adapter);

}  // namespace shoal::webgpu
