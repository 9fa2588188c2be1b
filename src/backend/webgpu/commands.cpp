#include "backend/webgpu/commands.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/parallel.h"

namespace shoal::webgpu {
namespace {

constexpr std::int64_t most_groups = 65535;
/// Desktop drivers reset a GPU that spends 2 s on one submission. A weak one does this in 1 s.
constexpr double most_cost = 2e11;
/// The GPU starts on these while the next are recorded.
constexpr int most_dispatches = 32;
constexpr std::size_t most_parameter_bytes = 2048;
constexpr std::int64_t parameter_alignment = 256;

constexpr std::size_t staging_bytes = std::size_t{4} << 20U;
constexpr std::size_t most_staging_buffers = 8;
constexpr std::size_t most_readback_bytes = std::size_t{32} << 20U;

/// Copies move whole words.
std::size_t padded(std::size_t bytes) { return (bytes + 3) / 4 * 4; }

}  // namespace

Commands::Commands(LogicalDevice& device)
    : device_(device),
      parameter_buffer_(device.create_buffer(most_dispatches * most_parameter_bytes,
                                             WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst)) {}

WGPUCommandEncoder Commands::encoder() {
  if (pass_) {
    wgpuComputePassEncoderEnd(pass_.get());
    pass_.reset();
  }
  if (!encoder_) encoder_.reset(wgpuDeviceCreateCommandEncoder(device_.get(), nullptr));
  return encoder_.get();
}

WGPUComputePassEncoder Commands::pass() {
  if (!pass_) {
    const WGPUPassTimestampWrites writes = timestamps_ ? timestamps_() : WGPUPassTimestampWrites{};
    const WGPUComputePassDescriptor descriptor{nullptr, {}, timestamps_ ? &writes : nullptr};
    pass_.reset(wgpuCommandEncoderBeginComputePass(encoder(), &descriptor));
  }
  return pass_.get();
}

void Commands::time_passes(std::function<WGPUPassTimestampWrites()> source) {
  if (pass_) encoder();
  timestamps_ = std::move(source);
}

void Commands::dispatch(const Dispatch& dispatch, std::span<const WGPUBuffer> buffers) {
  const double group_cost = dispatch.cost / static_cast<double>(dispatch.groups);
  const auto step = static_cast<std::int64_t>(
      std::clamp(most_cost / group_cost, 1.0, static_cast<double>(most_groups)));
  for (std::int64_t first = 0; first < dispatch.groups; first += step) {
    const std::int64_t count = std::min(step, dispatch.groups - first);
    const double cost = group_cost * static_cast<double>(count);
    // An idle GPU gets something to do sooner.
    const int batch = unfinished_submissions_ == 0 ? most_dispatches / 3 : most_dispatches;
    if (dispatches_ >= batch || cost_ + cost > most_cost) submit();
    record(dispatch, buffers, first, count);
    ++dispatches_;
    cost_ += cost;
  }
}

void Commands::record(const Dispatch& dispatch, std::span<const WGPUBuffer> buffers,
                      std::int64_t first, std::int64_t count) {
  const std::size_t start = parameter_words_.size();
  parameter_words_.insert(parameter_words_.end(), dispatch.words.begin(), dispatch.words.end());
  parameter_words_[start] = static_cast<std::uint32_t>(first);
  parameter_words_.resize(round_up(std::ssize(parameter_words_), parameter_alignment / 4));

  wgpuComputePassEncoderSetPipeline(pass(), dispatch.pipeline->handle.get());
  wgpuComputePassEncoderSetBindGroup(pass(), 0, bind_group(*dispatch.pipeline, start, buffers), 0,
                                     nullptr);
  wgpuComputePassEncoderDispatchWorkgroups(pass(), static_cast<std::uint32_t>(count), 1, 1);
}

/// For the parameters from `first_word` to the end of those recorded.
WGPUBindGroup Commands::bind_group(const Pipeline& pipeline, std::size_t first_word,
                                   std::span<const WGPUBuffer> buffers) {
  constexpr std::size_t most_bind_groups = 4096;
  if (bind_groups_.size() == most_bind_groups) forget_bind_groups();
  const std::array head{reinterpret_cast<std::uintptr_t>(&pipeline), first_word};
  std::string key(reinterpret_cast<const char*>(head.data()), sizeof head);
  key.append(reinterpret_cast<const char*>(buffers.data()), buffers.size_bytes());
  BindGroupHandle& group = bind_groups_[key];
  if (group) return group.get();

  std::vector<WGPUBindGroupEntry> entries;
  const auto bind = [&](WGPUBuffer buffer, std::uint64_t offset, std::uint64_t size) {
    const auto binding = static_cast<std::uint32_t>(entries.size());
    entries.push_back({nullptr, binding, buffer, offset, size, nullptr, nullptr});
  };
  bind(parameter_buffer_.get(), first_word * 4, (parameter_words_.size() - first_word) * 4);
  for (WGPUBuffer buffer : buffers) bind(buffer, 0, WGPU_WHOLE_SIZE);
  const WGPUBindGroupDescriptor descriptor{
      nullptr, {}, pipeline.layout.get(), entries.size(), entries.data()};
  group.reset(wgpuDeviceCreateBindGroup(device_.get(), &descriptor));
  return group.get();
}

void Commands::submit() {
  if (!encoder_) return;
  const CommandBufferHandle commands(wgpuCommandEncoderFinish(encoder(), nullptr));
  encoder_.reset();

  if (!parameter_words_.empty()) {
    wgpuQueueWriteBuffer(device_.queue(), parameter_buffer_.get(), 0, parameter_words_.data(),
                         parameter_words_.size() * 4);
  }
  if (filling_ != nullptr) wgpuBufferUnmap(filling_->buffer.get());
  device_.submit(commands.get());
  ++unfinished_submissions_;
  const auto on_done = [](WGPUQueueWorkDoneStatus, WGPUStringView, void* count, void*) {
    --*static_cast<int*>(count);
  };
  wgpuQueueOnSubmittedWorkDone(device_.queue(), {nullptr, WGPUCallbackMode_AllowSpontaneous,
                                                 on_done, &unfinished_submissions_, nullptr});
  if (filling_ != nullptr) {
    filling_->used = 0;
    device_.map(filling_->buffer.get(), WGPUMapMode_Write, staging_bytes, filling_->mapped);
  }
  filling_ = nullptr;
  parameter_words_.clear();
  dispatches_ = 0;
  cost_ = 0;
}

void Commands::submit_unless_busy() {
  constexpr int running_and_next = 2;
  if (unfinished_submissions_ >= running_and_next) device_.poll(false);
  if (unfinished_submissions_ < running_and_next) submit();
}

Commands::Staging& Commands::open_staging() {
  if (filling_ != nullptr) return *filling_;
  const auto ready = [&] { return std::ranges::find(staging_, true, &Staging::mapped); };
  if (ready() == staging_.end()) device_.poll(false);
  if (ready() == staging_.end() && staging_.size() < most_staging_buffers) {
    staging_.push_back({device_.create_buffer(
        staging_bytes, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc, true)});
  }
  if (ready() == staging_.end()) device_.wait([&] { return ready() != staging_.end(); });
  filling_ = &*ready();
  return *filling_;
}

void Commands::upload(std::span<const std::byte> host, WGPUBuffer target) {
  for (std::size_t done = 0; done < host.size();) {
    Staging& staging = open_staging();
    const std::size_t bytes = std::min(host.size() - done, staging_bytes - staging.used);
    parallel_copy(device_.writable(staging.buffer.get(), staging.used, padded(bytes)),
                  host.data() + done, bytes);
    wgpuCommandEncoderCopyBufferToBuffer(encoder(), staging.buffer.get(), staging.used, target,
                                         done, padded(bytes));
    done += bytes;
    staging.used += round_up(static_cast<std::int64_t>(bytes), 64);
    if (staging.used == staging_bytes) submit();
  }
}

void Commands::download(WGPUBuffer source, std::span<std::byte> host) {
  const std::size_t wanted = std::min(std::bit_ceil(padded(host.size())), most_readback_bytes);
  if (wanted > readback_bytes_) {
    readback_ = device_.create_buffer(wanted, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
    readback_bytes_ = wanted;
  }
  for (std::size_t done = 0; done < host.size(); done += readback_bytes_) {
    const std::size_t bytes = std::min(host.size() - done, readback_bytes_);
    wgpuCommandEncoderCopyBufferToBuffer(encoder(), source, done, readback_.get(), 0,
                                         padded(bytes));
    submit();
    device_.map(readback_.get(), WGPUMapMode_Read, padded(bytes), readback_mapped_);
    device_.wait([&] { return readback_mapped_; });
    parallel_copy(host.data() + done, device_.readable(readback_.get(), padded(bytes)), bytes);
    wgpuBufferUnmap(readback_.get());
  }
}

}  // namespace shoal::webgpu
