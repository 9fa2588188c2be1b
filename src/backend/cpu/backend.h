#pragma once

#include "core/backend.h"

namespace shoal::cpu {

Backend& backend();

}  // namespace shoal::cpu
