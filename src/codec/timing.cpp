#include "codec/timing.h"

#include <shoal/device.h>

#include "runtime/statistics.h"

namespace shoal::codec {

void timed_on_cpu(const std::string& name, const std::function<void()>& work) {
  Statistics& totals = statistics();
  const double start = now_us();
  work();
  const double duration = now_us() - start;
  ++totals.launches;
  if (totals.profiling) add_to_profile({name, "", "cpu", start, duration});
}

void on_cpu(const std::string& name, const std::function<void()>& work) {
  timed_on_cpu(name, work);
  if (current_device().info().id != "cpu") ++statistics().cpu_fallbacks;
}

}  // namespace shoal::codec
