#include "backend/gpu/transfers.h"

#include <algorithm>
#include <cstring>
#include <deque>

#include "runtime/parallel.h"

namespace shoal::gpu {

void Transfers::upload(std::span<const std::byte> host, const Memory& target,
                       const std::function<void()>& after_chunk) {
  if (host.empty()) return;
  if (host.size() <= Queue::shared_upload_bytes) return queue_.write(host, buffer_of(target));
  for (std::size_t done = 0; done < host.size(); done += chunk_bytes) {
    const std::size_t bytes = std::min(host.size() - done, chunk_bytes);
    LogicalDevice::Buffer staging = uploads_.take();
    parallel_copy(device_.mapped(staging), host.data() + done, bytes, host.size());
    const driver::Ticket ticket = queue_.copy_now({.kind = driver::Command::Kind::copy,
                                                   .source = staging.get(),
                                                   .target = buffer_of(target),
                                                   .target_offset = done,
                                                   .bytes = whole_words(bytes)});
    uploads_.give_back(std::move(staging), ticket);
    if (after_chunk) after_chunk();
  }
}

std::uint32_t Transfers::download(const Memory& source, std::span<std::byte> host,
                                  const Memory& flag) {
  constexpr std::size_t most_on_their_way = 3;
  struct Chunk {
    LogicalDevice::Buffer staging;
    driver::Ticket ticket;
    std::span<std::byte> place;
  };
  StagingPool& pool = host.size() <= small_readbacks_.bytes() ? small_readbacks_ : readbacks_;
  std::uint32_t word = 0;
  LogicalDevice::Buffer flag_staging = flag ? small_readbacks_.take() : nullptr;
  driver::Ticket finished = 0;
  std::deque<Chunk> chunks;
  for (std::size_t asked = 0; asked < host.size() || !chunks.empty();) {
    if (asked < host.size() && chunks.size() < most_on_their_way) {
      const std::size_t bytes = std::min(host.size() - asked, pool.bytes());
      LogicalDevice::Buffer staging = pool.take();
      if (flag && asked == 0) {
        queue_.copy({.kind = driver::Command::Kind::copy,
                     .source = buffer_of(flag),
                     .target = flag_staging.get(),
                     .bytes = sizeof word});
      }
      const driver::Ticket ticket = queue_.copy_now({.kind = driver::Command::Kind::copy,
                                                     .source = buffer_of(source),
                                                     .target = staging.get(),
                                                     .source_offset = asked,
                                                     .bytes = whole_words(bytes)});
      chunks.push_back({std::move(staging), ticket, host.subspan(asked, bytes)});
      asked += bytes;
      continue;
    }
    auto& [staging, ticket, place] = chunks.front();
    device_.wait(ticket);
    parallel_copy(place.data(), device_.mapped(staging), place.size(), host.size());
    pool.give_back(std::move(staging), ticket);
    finished = ticket;
    chunks.pop_front();
  }
  if (!flag) return word;
  std::memcpy(&word, device_.mapped(flag_staging), sizeof word);
  small_readbacks_.give_back(std::move(flag_staging), finished);
  return word;
}

}  // namespace shoal::gpu
