#include "backend/gpu/occupancy.h"

#include "suites.h"

namespace shoal::test {
namespace {

TEST_P(GpuOnly, CountsItsCores) {
  auto& device = dynamic_cast<gpu::Gpu&>(Backend::of(current_device()));
  // A software driver runs a workgroup on each of its threads, of which lavapipe has up to 32.
  EXPECT_EQ(gpu::count_cores(device), device.info().software ? 4 : device.cores());
}

}  // namespace
}  // namespace shoal::test
