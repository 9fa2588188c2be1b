// Keeps recent Fourier plans, and feeds an array that is too large through the GPU in slices.

#include <fmt/format.h>

#include <cstring>
#include <list>

#include "backend/gpu/fft/passes.h"
#include "base/error.h"
#include "runtime/parallel.h"

namespace shoal::gpu {
namespace {

using SharedPasses = std::shared_ptr<const FourierPasses>;

/// Writing a plan's WGSL takes longer than running it, and its tables longer still.
SharedPasses cached_passes(Gpu& gpu, const work::Fourier& work, const Layout& input) {
  constexpr std::size_t most_plans = 64;
  constexpr std::size_t most_table_bytes = std::size_t{256} << 20U;
  using Entry = std::pair<std::string, SharedPasses>;
  // The most recently used first. Never destroyed, like the devices.
  static auto* const plans = new std::list<Entry>;

  std::string key =
      fmt::format("{} {} {} {} {} {} {} {} {} {}", gpu.info().id, work.input.outer,
                  work.input.length, work.input.inner, work.length, static_cast<int>(work.kind),
                  work.inverse, work.scale, name_of(input.dtype), input.offset);
  if (const auto known = std::ranges::find(*plans, key, &Entry::first); known != plans->end()) {
    plans->splice(plans->begin(), *plans, known);
    return known->second;
  }
  std::size_t bytes = 0;
  std::size_t count = 0;
  std::erase_if(*plans, [&](const Entry& entry) {
    bytes += entry.second->table_bytes();
    return ++count >= most_plans || bytes > most_table_bytes;
  });
  return plans->emplace_front(std::move(key), std::make_shared<FourierPasses>(gpu, work, input))
      .second;
}

/// The part of [outer, length, inner] that goes to the GPU at once.
struct Slice {
  std::int64_t outer;
  std::int64_t inner;
};

/// Copies between a slice, dense, and its place in the whole. Sizes are in bytes.
void copy_lines(std::byte* target, std::size_t target_step, const std::byte* source,
                std::size_t source_step, std::int64_t lines, std::size_t bytes) {
  if (target_step == source_step) {
    parallel_copy(target, source, lines * bytes);
    return;
  }
  parallel_ranges(lines, 64, [&](std::int64_t from, std::int64_t to) {
    for (std::int64_t line = from; line < to; ++line) {
      std::memcpy(target + line * target_step, source + line * source_step, bytes);
    }
  });
}

/// The input and the result stay on the host. Slices are all alike: the last steps back to fit.
Kernel in_slices(Gpu& gpu, const work::Fourier& whole, const Launch& launch, Slice slice,
                 std::int64_t used_length) {
  work::Fourier part = whole;
  part.input = {slice.outer, used_length, slice.inner};
  const Layout& input = launch.inputs[0].layout;
  const SharedPasses passes = cached_passes(gpu, part, Layout::dense(input.dtype, {}));

  const auto run = [&gpu, whole, slice, used_length, passes, input, output = launch.output()](
                       Inputs inputs, Outputs outputs) {
    const std::size_t in_size = size_of(input.dtype);
    const std::size_t out_size = size_of(output.dtype);
    const auto [outer, length, inner] = whole.input;
    const std::int64_t out_length = whole.output_length();
    const std::byte* const source = inputs[0]->host() + input.offset * in_size;
    const Memory& result = outputs[0];
    std::vector<std::byte> sent(slice.outer * used_length * slice.inner * in_size);
    std::vector<std::byte> received(slice.outer * out_length * slice.inner * out_size);

    for (std::int64_t next_row = 0; next_row < outer; next_row += slice.outer) {
      for (std::int64_t next_column = 0; next_column < inner; next_column += slice.inner) {
        const std::int64_t row = std::min(next_row, outer - slice.outer);
        const std::int64_t column = std::min(next_column, inner - slice.inner);
        for (std::int64_t each = 0; each < slice.outer; ++each) {
          copy_lines(sent.data() + each * used_length * slice.inner * in_size,
                     slice.inner * in_size,
                     source + ((row + each) * length * inner + column) * in_size, inner * in_size,
                     used_length, slice.inner * in_size);
        }
        gpu.download(passes->run(gpu.upload(sent)), received);
        copy_lines(
            static_cast<std::byte*>(result.get()) + (row * out_length * inner + column) * out_size,
            inner * out_size, received.data(), slice.inner * out_size, slice.outer * out_length,
            slice.inner * out_size);
      }
    }
    return nullptr;
  };
  return {run, true};
}

}  // namespace

Kernel prepare(Gpu& gpu, const work::Fourier& work, const Launch& launch) {
  const Layout& input = launch.inputs[0].layout;
  const std::int64_t limit = gpu.info().max_array_bytes;
  const std::int64_t used_length = std::min(work.input.length, work.needed_length());
  const std::int64_t each = FourierPasses::working_bytes(gpu, work, input.dtype);
  const auto input_each = used_length * static_cast<std::int64_t>(size_of(input.dtype));
  const std::int64_t fitting = limit / std::max(each, input_each);
  if (fitting == 0) {
    unsupported(
        "fft: one transform of length {} needs an array of {} bytes, past the limit of {} on {}: "
        "use the CPU",
        work.length, std::max(each, input_each), limit, gpu.info().name);
  }
  const auto [outer, length, inner] = work.input;
  const Slice slice{std::clamp<std::int64_t>(fitting / inner, 1, outer), std::min(fitting, inner)};
  const auto input_end =
      (input.offset + input.size()) * static_cast<std::int64_t>(size_of(input.dtype));
  if (outer * inner > fitting || input_end > limit)
    return in_slices(gpu, work, launch, slice, used_length);

  return {[&gpu, passes = cached_passes(gpu, work, input)](Inputs inputs, Outputs outputs) {
    passes->run(inputs[0]->on(gpu), outputs[0]);
    return nullptr;
  }};
}

}  // namespace shoal::gpu
