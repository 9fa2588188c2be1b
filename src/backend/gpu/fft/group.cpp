#include "backend/gpu/fft/group.h"

#include <algorithm>

namespace shoal::gpu {
namespace {

/// Falling radices, no larger than `most`, in exactly `count` stages and as even as they can be.
std::optional<Shape> split_into(std::int64_t length, int count, std::int64_t most) {
  if (count == 0) return length == 1 ? std::optional(Shape{}) : std::nullopt;
  std::optional<Shape> best;
  for (const std::int64_t radix : {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16}) {
    if (radix > most || length % radix != 0) continue;
    std::optional<Shape> radices = split_into(length / radix, count - 1, radix);
    if (!radices) continue;
    radices->insert(radices->begin(), radix);
    if (!best || radices->back() > best->back()) best = std::move(radices);
  }
  return best;
}

/// Each stage after the first costs a trip through workgroup memory, so the fewest win.
Shape choose_radices(std::int64_t length) {
  if (length == 1) return {1};
  for (int count = 1;; ++count) {
    if (std::optional<Shape> radices = split_into(length, count, 16)) return *radices;
  }
}

std::int64_t real_bytes(const GroupPlan& plan) { return plan.request.is_double ? 8 : 4; }

/// Long enough for every exchange, and such that threads that run together meet different banks.
std::int64_t choose_stride(const GroupPlan& plan) {
  const std::int64_t length = plan.request.length;
  if (plan.radices.size() == 1 && !plan.request.untangles) return 1;
  std::int64_t needed = length;
  for (const Stage& stage : stages_of(plan)) {
    needed = std::max(needed, length + length / (stage.span * stage.radix) * padding_after(stage));
  }
  if (plan.transforms == 1) return needed;
  const std::int64_t banks = 128 / real_bytes(plan);
  const bool across = plan.request.reads_across || plan.request.writes_across;
  const std::int64_t shift = across ? ceil_div(banks, plan.transforms) : plan.lanes % banks;
  return round_up(std::max<std::int64_t>(needed - shift, 0), banks) + shift;
}

}  // namespace

std::vector<Stage> stages_of(const GroupPlan& plan) {
  std::vector<Stage> stages;
  Shape radices = plan.radices;
  for (int round = 0; round < (plan.request.convolves ? 2 : 1); ++round) {
    std::int64_t span = 1;
    for (const std::int64_t radix : radices) {
      stages.push_back({radix, span});
      span *= radix;
    }
    std::ranges::reverse(radices);
  }
  return stages;
}

std::int64_t padding_after(const Stage& stage) {
  return stage.radix % 2 == 0 && stage.span < 32 ? stage.span : 0;
}

std::optional<GroupPlan> plan_group(const Gpu& gpu, const GroupRequest& request) {
  // More threads than this would be left too few registers.
  const std::int64_t most_threads =
      std::min<std::int64_t>(gpu.workgroup_threads(), request.is_double ? 256 : 512);
  if (request.length > 16 * most_threads) return std::nullopt;
  GroupPlan plan{request, choose_radices(request.length)};
  plan.lanes = request.length / plan.radices.front();

  // Across transforms, memory is read in runs of at least 32 bytes, and better 128.
  const bool across = request.reads_across || request.writes_across;
  const auto run_of = [&](std::int64_t bytes) {
    return across ? lanes_for(request.side_by_side, bytes / (2 * real_bytes(plan))) : 1;
  };
  const std::int64_t filling = lanes_for(ceil_div(128, plan.lanes), group_threads);
  for (plan.transforms = std::max(run_of(128), filling); plan.transforms >= run_of(32);
       plan.transforms /= 2) {
    plan.stride = choose_stride(plan);
    if (plan.lanes * plan.transforms <= most_threads &&
        plan.stride * plan.transforms * real_bytes(plan) <= gpu.workgroup_bytes()) {
      return plan;
    }
  }
  return std::nullopt;
}

}  // namespace shoal::gpu
