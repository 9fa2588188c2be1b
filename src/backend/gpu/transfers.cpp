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
  LogicalDevice::Buffer filled;
  const auto send = [&](std::size_t offset) {
    const driver::Ticket ticket =
        queue_.copy_now({.kind = driver::Command::Kind::copy,
                         .source = filled.get(),
                         .target = buffer_of(target),
                         .target_offset = offset,
                         .bytes = whole_words(std::min(host.size() - offset, chunk_bytes))});
    uploads_.give_back(std::move(filled), ticket);
  };
  std::size_t done = 0;
  for (; done < host.size(); done += chunk_bytes) {
    LogicalDevice::Buffer staging = uploads_.take();
    const auto fill = [&, place = device_.mapped(staging)] {
      parallel_copy(place, host.data() + done, std::min(host.size() - done, chunk_bytes));
    };
    // A submission takes a quarter as long as filling a chunk does.
    if (filled) {
      side_by_side([&] { send(done - chunk_bytes); }, fill);
    } else {
      fill();
    }
    filled = std::move(staging);
    if (after_chunk) after_chunk();
  }
  send(done - chunk_bytes);
}

std::uint32_t Transfers::download(const Memory& source, std::span<std::byte> host,
                                  const Memory& flag) {
  const auto copy = [&](std::size_t offset, std::span<const std::byte> chunk) {
    parallel_copy(host.data() + offset, chunk.data(), chunk.size(), host.size());
  };
  return download(source, host.size(), copy, flag);
}

std::uint32_t Transfers::download(const Memory& source, std::size_t whole_bytes,
                                  const Backend::PieceTaker& take, const Memory& flag) {
  constexpr std::size_t most_on_their_way = 3;
  struct Chunk {
    LogicalDevice::Buffer staging;
    driver::Ticket ticket;
    std::size_t offset;
    std::size_t bytes;
  };
  StagingPool& pool = whole_bytes <= small_readbacks_.bytes() ? small_readbacks_ : readbacks_;
  std::uint32_t word = 0;
  LogicalDevice::Buffer flag_staging = flag ? small_readbacks_.take() : nullptr;
  driver::Ticket finished = 0;
  std::deque<Chunk> chunks;
  for (std::size_t asked = 0; asked < whole_bytes || !chunks.empty();) {
    if (asked < whole_bytes && chunks.size() < most_on_their_way) {
      const std::size_t bytes = std::min(whole_bytes - asked, pool.bytes());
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
      chunks.push_back({std::move(staging), ticket, asked, bytes});
      asked += bytes;
      continue;
    }
    auto& [staging, ticket, offset, bytes] = chunks.front();
    device_.wait(ticket);
    take(offset, {device_.mapped(staging), bytes});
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
