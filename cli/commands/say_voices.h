#pragma once

#include <shoal/speech.h>

#include <vector>

#include "report.h"

namespace shoal::cli {

/// Every voice in the index of Piper's repository, with `first` before the others.
std::vector<speech::Voice> piper_voices(std::string_view first);

void list_voices(const std::vector<speech::Voice>& voices, Report& report);

}  // namespace shoal::cli
