#include "backend/gpu/fft/group.h"

#include <algorithm>
#include <bit>

#include "runtime/fourier.h"

namespace shoal::gpu {
namespace {

/// Registers hold no more than twice what workgroup memory does.
constexpr std::int64_t most_pieces = 2;

std::int64_t real_bytes(const GroupPlan& plan) { return plan.request.is_double ? 8 : 4; }

/// Long enough for every exchange, and such that threads that run together meet different banks.
std::int64_t choose_stride(const GroupPlan& plan) {
  const std::int64_t length = plan.request.length;
  if (plan.radices.size() == 1 && !plan.request.untangles && !plan.is_staged) return 1;
  std::int64_t needed = length;
  for (const Stage& stage : stages_of(plan)) {
    needed = std::max(needed, padded_length(length, stage));
  }
  needed = ceil_div(needed, plan.pieces);
  if (plan.transforms == 1) return needed;
  const std::int64_t banks = 128 / real_bytes(plan);
  const bool across = plan.request.reads_across || plan.request.writes_across;
  const std::int64_t shift = across ? ceil_div(banks, plan.transforms) : plan.lanes % banks;
  return round_up(std::max<std::int64_t>(needed - shift, 0), banks) + shift;
}

/// Nothing, if the plan's transforms do not fit in workgroup memory even so.
std::optional<GroupPlan> in_fewest_pieces(const Gpu& gpu, GroupPlan plan) {
  for (; plan.pieces <= (plan.request.untangles ? 1 : most_pieces); ++plan.pieces) {
    plan.stride = choose_stride(plan);
    if (plan.stride * plan.transforms * real_bytes(plan) <= gpu.workgroup_bytes()) return plan;
  }
  return std::nullopt;
}

/// For a transform that is alone in its workgroup, on a GPU with many registers. `must` is true if
/// it has no other way to fit.
std::optional<GroupPlan> plan_long(const Gpu& gpu, const GroupRequest& request, bool must) {
  // A core's workgroups share one workgroup's worth of memory, and padding adds up to an eighth.
  const bool crowds_core = request.length * 9 > gpu.workgroup_bytes();
  // Large primes and real spectra gain nothing from the search.
  const bool is_plain = prime_factors(request.length).back() <= 20 && !request.untangles;
  const std::int64_t threads = gpu.workgroup_threads();
  std::optional<Staging> staging;
  if (request.convolves && crowds_core) {
    staging = stage_long_transform(request.length, std::min<std::int64_t>(threads, 256), false);
  }
  if (!staging && (must || (is_plain && !request.convolves))) {
    staging = stage_long_transform(request.length, threads,
                                   crowds_core && is_plain && !request.convolves);
  }
  if (!staging) return std::nullopt;
  return in_fewest_pieces(gpu, {.request = request,
                                .radices = staging->radices,
                                .lanes = staging->lanes,
                                .pieces = staging->pairs_up ? 2 : 1});
}

/// For strided transforms of which even the shortest run outgrows workgroup memory. Only whole runs
/// and a power of two, which leaves no thread idle, make this quicker than two passes.
std::optional<GroupPlan> plan_long_columns(const Gpu& gpu, GroupPlan plan, std::int64_t run,
                                           std::int64_t most_threads) {
  constexpr std::int64_t held = 32;
  const GroupRequest& request = plan.request;
  const bool is_plain = request.reads_across && request.writes_across && !request.is_double &&
                        !request.continues && !request.convolves && !request.untangles;
  if (!is_plain || !gpu.has_many_registers() || request.side_by_side % run != 0 ||
      !std::has_single_bit(static_cast<std::uint64_t>(request.length))) {
    return std::nullopt;
  }
  plan.lanes = ceil_div(request.length, held);
  plan.transforms = run;
  return plan.lanes * run <= most_threads ? in_fewest_pieces(gpu, plan) : std::nullopt;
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

std::int64_t padded_length(std::int64_t length, const Stage& stage) {
  return length + length / (stage.span * stage.radix) * padding_after(stage);
}

bool has_radices(const Gpu& gpu, std::int64_t length, bool is_double) {
  const std::int64_t largest = is_double                  ? largest_radix_prime
                               : gpu.has_many_registers() ? largest_radix
                                                          : 23;
  return length == 1 || prime_factors(length).back() <= largest;
}

std::optional<GroupPlan> plan_group(const Gpu& gpu, const GroupRequest& request) {
  GroupPlan plan{request, {}};
  if (request.length * real_bytes(plan) > most_pieces * gpu.workgroup_bytes()) return std::nullopt;
  plan.radices = choose_radices(request.length);
  plan.lanes = request.length / plan.radices.front();
  // More threads than this would be left too few registers.
  const std::int64_t most_threads = std::min<std::int64_t>(
      gpu.workgroup_threads(), request.is_double || plan.radices.front() > 25 ? 256 : 512);
  const bool across = request.reads_across || request.writes_across;
  const bool fits =
      plan.lanes <= most_threads && request.length * real_bytes(plan) <= gpu.workgroup_bytes();
  if (!across && (request.length > 4096 || !fits)) {
    if (!request.is_double && gpu.has_many_registers()) {
      if (auto better = plan_long(gpu, request, !fits)) return better;
    }
    return fits ? in_fewest_pieces(gpu, plan) : std::nullopt;
  }

  // Across transforms, memory is read in runs of at least 32 bytes, and better 128.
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
  return plan_long_columns(gpu, plan, run_of(32), most_threads);
}

}  // namespace shoal::gpu
