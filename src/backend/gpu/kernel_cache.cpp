#include "backend/gpu/kernel_cache.h"

namespace shoal::gpu {

std::size_t KernelCache::Hash::operator()(const Launch& launch) const {
  std::size_t hash = launch.work.index();
  const auto mix = [&](std::uint64_t word) { hash = hash * 1'000'003 + word; };
  for (const std::int64_t length : launch.output().shape) mix(length);
  for (const Operand& input : launch.inputs) {
    mix(input.layout.size());
    mix(input.layout.offset);
  }
  for (const Expression::Step& step : launch.expression.steps) mix(static_cast<int>(step.op));
  for (const std::uint64_t scalar : launch.expression.scalars) mix(scalar);
  return hash;
}

Kernel KernelCache::find_or_prepare(const Launch& launch, const std::function<Kernel()>& prepare) {
  constexpr std::size_t most_recent = 1024;
  auto known = recent_.find(launch);
  if (known == recent_.end()) {
    auto old = earlier_.extract(launch);
    if (recent_.size() == most_recent) {
      earlier_.swap(recent_);
      recent_.clear();
    }
    known = old ? recent_.insert(std::move(old)).position
                : recent_.emplace(launch, std::make_shared<const Kernel>(prepare())).first;
  }
  return {
      [kernel = known->second](std::span<Storage* const> inputs, std::span<const Memory> outputs) {
        return kernel->run(inputs, outputs);
      },
      known->second->writes_to_host};
}

}  // namespace shoal::gpu
