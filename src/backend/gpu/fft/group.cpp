#include "backend/gpu/fft/group.h"

#include <algorithm>

#include "runtime/fourier.h"

namespace shoal::gpu {
namespace {

/// A thread holds a butterfly's inputs and its outputs, which for this fill its registers.
constexpr std::int64_t largest_prime = 61;
/// On an H200, a stage of 32 was slower than the two that it saves.
constexpr std::int64_t largest_composite = 20;

/// Falling radices, no larger than `most`, in exactly `count` stages and as even as they can be.
std::optional<Shape> split_into(std::int64_t length, int count, std::int64_t most) {
  if (count == 0) return length == 1 ? std::optional(Shape{}) : std::nullopt;
  std::optional<Shape> best;
  for (std::int64_t radix = 2; radix <= most; ++radix) {
    if (length % radix != 0) continue;
    if (radix > largest_composite && prime_factors(radix).size() > 1) continue;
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
    if (std::optional<Shape> radices = split_into(length, count, largest_prime)) return *radices;
  }
}

std::int64_t real_bytes(const GroupPlan& plan) { return plan.request.is_double ? 8 : 4; }

/// Long enough for every exchange, and such that threads that run together meet different banks.
std::int64_t choose_stride(const GroupPlan& plan) {
  const std::int64_t length = plan.request.length;
  if (plan.radices.size() == 1 && !plan.request.untangles && !plan.is_staged) return 1;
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

bool has_radices(const Gpu& gpu, std::int64_t length, bool is_double) {
  const std::int64_t largest = is_double                  ? largest_radix_prime
                               : gpu.has_many_registers() ? largest_prime
                                                          : 23;
  return length == 1 || prime_factors(length).back() <= largest;
}

int cost_in_stages(std::int64_t length) {
  // With small radices alone, a thread has few reads in flight.
  const Shape radices = choose_radices(length);
  return static_cast<int>(radices.size()) + (radices.front() < 10 ? 1 : 0);
}

std::optional<GroupPlan> plan_group(const Gpu& gpu, const GroupRequest& request) {
  GroupPlan plan{request, {}};
  if (request.length * real_bytes(plan) > gpu.workgroup_bytes()) return std::nullopt;
  plan.radices = choose_radices(request.length);
  const std::int64_t radix = plan.radices.front();
  const bool is_large = radix > 25;
  // More threads than this would be left too few registers.
  const std::int64_t most_threads =
      std::min<std::int64_t>(gpu.workgroup_threads(), request.is_double || is_large ? 256 : 512);
  // Rather than take a second pass, a thread takes several butterflies.
  const std::int64_t butterflies = request.length / radix;
  const std::int64_t each = ceil_div(butterflies, most_threads);
  const bool has_room = !request.is_double && gpu.has_many_registers() && each * radix <= 32;
  if (each > 1 && !has_room) return std::nullopt;
  plan.lanes = ceil_div(butterflies, each);

  // Across transforms, memory is read in runs of at least 32 bytes, and better 128.
  const bool across = request.reads_across || request.writes_across;
  const auto run_of = [&](std::int64_t bytes) {
    return across ? lanes_for(request.side_by_side, bytes / (2 * real_bytes(plan))) : 1;
  };
  // So few threads would each read and write a short run of their own.
  plan.is_staged =
      !across && !request.convolves && !request.untangles && plan.lanes < 8 && request.length > 4;
  const std::int64_t filling = lanes_for(ceil_div(64, plan.lanes), group_threads);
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
