#include "backend/gpu/pipelines.h"

#include <utility>

#include "backend/gpu/dump.h"
#include "backend/gpu/unused_functions.h"
#include "runtime/parallel.h"
#include "runtime/statistics.h"
#include "runtime/thread_mode.h"

namespace shoal::gpu {

Pipeline::Pipeline(LogicalDevice& device, Shader shader, Parameters parameters)
    : device_(device), shader_(std::move(shader)), parameters_(std::move(parameters)) {
  for (std::size_t at = 0; at < shader_.bindings.size(); ++at) {
    if (shader_.bindings[at].is_written()) written_ |= 1U << at;
  }
  if (checks_overflow_) written_ |= 1U << shader_.bindings.size();
}

const driver::Pipeline* Pipeline::compiled(bool in_background) const {
  if (compiled_ != nullptr) return compiled_;
  const std::scoped_lock lock(compiling_);
  if (compiled_ == nullptr) {
    const std::string text = shader_.source(parameters_);
    dump_if_asked(shader_.kernel, text);
    compiled_ = device_.compile(without_unused_functions(text),
                                shader_.bindings.size() + (checks_overflow_ ? 1 : 0), written_,
                                in_background);
    ++statistics().compiles;
  }
  return compiled_;
}

const Pipeline& Pipelines::request(const Shader& shader, const Parameters& parameters) {
  std::string key = shader.key(parameters);
  const std::scoped_lock lock(mutex_);
  const auto [entry, added] = known_.try_emplace(std::move(key), device_, shader, parameters);
  if (added) requested_.push_back(&entry->second);
  return entry->second;
}

void Pipelines::compile_requested() {
  std::unique_lock lock(mutex_);
  const std::vector<const Pipeline*> requested = std::exchange(requested_, {});
  lock.unlock();
  const bool in_background = Hurrying::is_on() && thread_count() > 1;
  parallel_for(std::ssize(requested),
               [&](std::int64_t at) { std::ignore = requested[at]->compiled(in_background); });
}

}  // namespace shoal::gpu
