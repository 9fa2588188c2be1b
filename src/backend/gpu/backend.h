#pragma once

#include <memory>

#include "backend/gpu/device.h"
#include "runtime/backend.h"

namespace shoal::gpu {

std::unique_ptr<Backend> make_backend(const Adapter& adapter);

}  // namespace shoal::gpu
