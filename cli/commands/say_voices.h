#pragma once

#include <shoal/speech.h>

#include <vector>

#include "report.h"

namespace shoal::cli {

void list_voices(const std::vector<speech::Voice>& voices, Report& report);

}  // namespace shoal::cli
