#include "platform/memory.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>
#include <new>

#include "base/error_kinds.h"
#include "platform/memory_pool.h"
#include "platform/os.h"

namespace shoal {

namespace {

constexpr std::size_t alignment = 64;

#ifdef __SANITIZE_ADDRESS__
/// The sanitizer guards only the heap, and only the very ends of a block.
Memory try_to_allocate(std::size_t bytes) {
  constexpr std::align_val_t aligned{alignment};
  return {::operator new(bytes, aligned, std::nothrow),
          [](void* block) { ::operator delete(block, aligned); }};
}
#else
Memory try_to_allocate(std::size_t bytes) {
  // In the heap, the holes that weights leave as they are packed would stay resident.
  constexpr std::size_t least_mapped = std::size_t{256} << 10U;
  if (bytes >= least_mapped) return map_pages(bytes);
  // Several times quicker than asking for the alignment.
  std::size_t room = bytes + alignment;
  auto block =
      std::make_shared_for_overwrite<std::byte[]>(room);  // NOLINT(modernize-avoid-c-arrays)
  void* start = block.get();
  return {std::move(block), std::align(alignment, bytes, start, room)};
}
#endif

}  // namespace

Memory allocate_exact(std::size_t bytes) {
  // A system that overcommits would grant it, and kill the process once it is written.
  static const auto usable = static_cast<std::size_t>(usable_memory_bytes());
  if (bytes > usable) {
    fail_as<OutOfMemory>("out of memory for an array of {} bytes: there are {} in all", bytes,
                         usable);
  }
  Memory memory = try_to_allocate(bytes);
  if (!memory) fail_as<OutOfMemory>("out of memory for an array of {} bytes", bytes);
  return memory;
}

Memory allocate_pooled(std::size_t bytes, Reuse reuse) {
  constexpr std::size_t smallest_pooled = std::size_t{64} << 10U;
  // Never destroyed, because static arrays may outlive it.
  static auto* const pool = new MemoryPool(allocate_exact);
  return bytes < smallest_pooled ? allocate_exact(bytes) : pool->acquire(bytes, reuse);
}

void copy_past_cache(std::byte* target, const std::byte* source, std::size_t bytes) {
  std::size_t done = 0;
#ifdef __SSE2__
  done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(target) % alignment);
  std::memcpy(target, source, done);
  for (; done + sizeof(__m128i) <= bytes; done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(target + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + done)));
  }
  _mm_sfence();
#endif
  std::memcpy(target + done, source + done, bytes - done);
}

}  // namespace shoal
