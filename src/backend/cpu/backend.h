#pragma once

#include "runtime/backend.h"

namespace shoal::cpu {

Backend& backend();

}  // namespace shoal::cpu
