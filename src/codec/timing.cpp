#include "codec/timing.h"

#include "core/statistics.h"
#include "graph/evaluate.h"

namespace shoal::codec {

void timed_on_cpu(const std::string& name, const std::function<void()>& work) {
  Statistics& totals = statistics();
  const double start = now_us();
  work();
  const double duration = now_us() - start;
  ++totals.launches;
  // The work itself takes no lock, so that threads can compress side by side.
  const auto lock = evaluation_lock();
  if (totals.profiling) {
    totals.profile.push_back({name, "", "cpu", start - totals.profile_start_us, duration});
  }
}

void on_cpu(const std::string& name, const std::function<void()>& work) {
  timed_on_cpu(name, work);
  if (current_device().info().id != "cpu") ++statistics().cpu_fallbacks;
}

}  // namespace shoal::codec
