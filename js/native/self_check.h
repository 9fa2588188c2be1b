#pragma once

#include <shoal/device.h>

namespace shoal::web {

/// `Device::open`, except that a GPU is first checked against the CPU. If it disagrees, this gives
/// a notice, and the CPU from then on.
Device open_checked(std::string_view id);

}  // namespace shoal::web
