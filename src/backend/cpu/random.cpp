// Philox 4x32-10, as shaders/random.wgsl has it.

#include <algorithm>
#include <array>

#include "backend/cpu/kernels.h"
#include "runtime/parallel.h"

namespace shoal::cpu {
namespace {

using Words = std::array<std::uint32_t, 4>;

std::uint32_t low(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
std::uint32_t high(std::uint64_t value) { return low(value >> 32U); }

Words philox(const std::uint32_t* key, std::uint64_t draw, std::uint64_t quad) {
  Words words{low(quad), high(quad), low(draw), high(draw)};
  std::uint32_t first_key = key[0];
  std::uint32_t second_key = key[1];
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * words[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * words[2];
    words = {high(second) ^ words[1] ^ first_key, low(second), high(first) ^ words[3] ^ second_key,
             low(first)};
    first_key += 0x9E3779B9;
    second_key += 0xBB67AE85;
  }
  return words;
}

}  // namespace

Routine prepare(const work::Random& work, const Launch& launch) {
  return [work, count = launch.output().size(), input = launch.inputs[0].layout](
             Inputs inputs, std::byte* output) {
    const auto* const key = first_element<std::uint32_t>(inputs[0], input);
    const std::uint64_t draw = (std::uint64_t{key[3]} << 32U | key[2]) + work.skipped;
    auto* const values = reinterpret_cast<float*>(output);
    parallel_ranges(count, task_elements, [&](std::int64_t from, std::int64_t to) {
      for (std::int64_t at = from; at < to; at += 4) {
        const Words words = philox(key, draw, at / 4);
        for (std::int64_t lane = 0; lane < std::min<std::int64_t>(4, to - at); ++lane) {
          values[at + lane] = static_cast<float>(words[lane] >> 8U | 1U) * 0x1p-24F;
        }
      }
    });
  };
}

}  // namespace shoal::cpu
