#pragma once

// The codec's work on the CPU, as the counters and the profile see it.

#include <functional>
#include <string>

namespace shoal::codec {

/// Runs `work` as one launch, and one row of the profile.
void timed_on_cpu(const std::string& name, const std::function<void()>& work);

/// The same for work that a GPU might have done. If one is current, this counts as a fallback.
void on_cpu(const std::string& name, const std::function<void()>& work);

}  // namespace shoal::codec
