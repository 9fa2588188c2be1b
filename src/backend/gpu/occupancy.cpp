#include "backend/gpu/occupancy.h"

#include <array>
#include <cmath>

namespace shoal::gpu {

std::int64_t count_cores(Gpu& gpu) {
  // As on NVIDIA's large cards and AMD's. Others hold from half as many to half as many again.
  constexpr std::int64_t groups_on_core = 2048 / group_threads;
  constexpr std::int64_t most_cores = 256;
  constexpr std::int64_t groups = most_cores * groups_on_core;

  std::array<std::uint32_t, 2> counts{};
  const Memory on_gpu = gpu.upload(std::as_bytes(std::span(counts)));
  const Shader shader{
      "occupancy", {}, {{"counts", DType::u32, Access::write_plain, "atomic<u32>"}}};
  gpu.run(gpu.plan(shader, Parameters().add("rounds", 64), groups, moving_cost(groups)), {on_gpu});
  gpu.download(on_gpu, std::as_writable_bytes(std::span(counts)));
  // A sum's order depends on the result, so the count is rounded well past its noise.
  const double cores = std::max(static_cast<double>(counts[1]) / groups_on_core, 4.0);
  return std::int64_t{1} << std::lround(std::log2(cores));
}

}  // namespace shoal::gpu
