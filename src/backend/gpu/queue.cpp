#include "backend/gpu/queue.h"

#include <algorithm>
#include <utility>

#include "backend/gpu/driver_owner.h"
#include "runtime/parallel.h"

namespace shoal::gpu {
namespace {

constexpr std::int64_t most_groups = 65535;
/// Desktop drivers reset a GPU that spends 2 s on one submission. A weak one does this in 1 s.
constexpr double most_cost = 2e11;
/// The GPU starts on a batch while the next is recorded, which takes a third as long as running it.
constexpr int most_dispatches = 256;
constexpr std::size_t most_parameter_words =
    (driver::most_submitted_parameter_bytes - driver::most_parameter_bytes) / 4;

}  // namespace

std::size_t Queue::BindingsHash::operator()(const BindingsKey& key) const {
  std::size_t hash = key.written;
  for (const driver::Buffer* array : key.arrays) hash = hash * 31 + std::hash<const void*>()(array);
  return hash;
}

void Queue::dispatch(const Dispatch& dispatch, std::span<const Memory> arrays,
                     const Timer::Row& row) {
  using Kind = driver::Command::Kind;
  const driver::Pipeline* const pipeline = dispatch.pipeline->compiled();
  const double group_cost = dispatch.cost / static_cast<double>(dispatch.groups);
  const auto step = static_cast<std::int64_t>(
      std::clamp(most_cost / group_cost, 1.0, static_cast<double>(most_groups)));

  const std::scoped_lock lock(mutex_);
  for (std::int64_t first = 0; first < dispatch.groups; first += step) {
    const std::int64_t count = std::min(step, dispatch.groups - first);
    const double cost = group_cost * static_cast<double>(count);
    if (dispatches_ >= batch_ || cost_ + cost > most_cost ||
        parameters_.size() > most_parameter_words ||
        (row && std::cmp_greater_equal(dispatches_, driver::most_timed_dispatches))) {
      flush();
      batch_ = std::min(3 * batch_, most_dispatches);
    }

    const std::size_t start = parameters_.size();
    commands_.push_back({.kind = row ? Kind::timed_dispatch : Kind::dispatch,
                         .groups = static_cast<std::uint32_t>(count),
                         .pipeline = pipeline,
                         .bindings = bindings_for(*dispatch.pipeline, arrays),
                         .source_offset = start * sizeof(std::uint32_t)});
    parameters_.insert(parameters_.end(), dispatch.words.begin(), dispatch.words.end());
    parameters_[start] = static_cast<std::uint32_t>(first);
    parameters_.resize(round_up(std::ssize(parameters_), driver::parameter_alignment / 4));
    if (row) timer_.note(row);
    ++dispatches_;
    cost_ += cost;
  }
}

const driver::Bindings* Queue::bindings_for(const Pipeline& pipeline,
                                            std::span<const Memory> arrays) {
  // A speech model needs about 600 for one length, and meets other buffers at other lengths.
  constexpr std::size_t most_bindings = 16384;
  BindingsKey key{pipeline.written(), {}};
  for (std::size_t at = 0; at < arrays.size(); ++at) key.arrays.at(at) = buffer_of(arrays[at]);
  if (const auto known = bindings_.find(key); known != bindings_.end()) return known->second.get();
  if (bindings_.size() == most_bindings) forget_bindings();
  return bindings_.emplace(key, device_.create_bindings(pipeline.compiled(), key.arrays.data()))
      .first->second.get();
}

void Queue::forget_bindings() {
  for (auto& [key, bindings] : bindings_) retired_bindings_.push_back(std::move(bindings));
  bindings_.clear();
}

void Queue::retire(LogicalDevice::Buffer buffer) {
  if (drivers_are_inherited()) return;
  const std::scoped_lock lock(mutex_);
  // They would keep its memory, and another buffer may get its address.
  forget_bindings();
  retired_buffers_.push_back(std::move(buffer));
  if (commands_.empty()) flush();
}

void Queue::copy(const driver::Command& copy) {
  const std::scoped_lock lock(mutex_);
  commands_.push_back(copy);
}

driver::Ticket Queue::copy_now(const driver::Command& copy) {
  const std::scoped_lock lock(mutex_);
  commands_.push_back(copy);
  batch_ = first_batch;
  flush();
  return submitted_;
}

void Queue::write(std::span<const std::byte> host, const driver::Buffer* target) {
  const std::scoped_lock lock(mutex_);
  if (filled_ + host.size() > shared_upload_bytes) flush();
  if (!filling_) filling_ = small_uploads_.take();
  parallel_copy(device_.mapped(filling_) + filled_, host.data(), host.size());
  commands_.push_back({.kind = driver::Command::Kind::copy,
                       .source = filling_.get(),
                       .target = target,
                       .source_offset = filled_,
                       .bytes = whole_words(host.size())});
  filled_ += round_up(std::ssize(host), 64);
}

void Queue::flush() {
  if (!commands_.empty()) {
    timer_.before_submission(commands_);
    // A GPU that refuses them refuses all later work, so there is nothing to keep them for.
    const std::vector<driver::Command> commands = std::exchange(commands_, {});
    commands_.reserve(commands.size());
    submitted_ = device_.submit(commands, parameters_);
    timer_.after_submission(submitted_);
    if (filling_) small_uploads_.give_back(std::move(filling_), submitted_);
  }
  // Releasing thousands of bindings at once stalls for milliseconds, but a buffer's memory waits
  // for them.
  const auto released = retired_buffers_.empty() ? 2 * dispatches_ : std::ssize(retired_bindings_);
  retired_bindings_.resize(std::max<std::int64_t>(std::ssize(retired_bindings_) - released, 0));
  retired_buffers_.clear();
  parameters_.clear();
  filled_ = 0;
  dispatches_ = 0;
  cost_ = 0;
}

driver::Ticket Queue::submit() {
  const std::scoped_lock lock(mutex_);
  batch_ = first_batch;
  flush();
  return submitted_;
}

void Queue::submit_unless_busy() {
  constexpr driver::Ticket running_and_next = 2;
  const std::scoped_lock lock(mutex_);
  if (submitted_ < device_.finished() + running_and_next ||
      submitted_ < device_.poll() + running_and_next) {
    flush();
  }
}

void Queue::collect_times() {
  const std::scoped_lock lock(mutex_);
  timer_.collect();
}

}  // namespace shoal::gpu
