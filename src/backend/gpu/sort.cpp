#include "backend/gpu/gpu.h"

namespace shoal::gpu {

Routine prepare(Gpu& gpu, const work::Sort& work, const Launch& launch) {
  const Layout& input = launch.inputs[0].layout;
  const std::int64_t length = input.shape.back();
  const std::int64_t rows = input.size() / length;
  const std::int64_t words = size_of(input.dtype) == 8 ? 3 : 2;
  Shader shader{"sort",
                {},
                {{"source", DType::u32, Access::read_plain, "u32"},
                 {"output", DType::u32, Access::write_plain, "u32"}}};
  shader.set("words", words).set("two_words", words == 3);
  Parameters shared;
  shared.add("offset", input.offset)
      .add("rows", rows)
      .add("length", length)
      .add("infinity", input.dtype == DType::f32   ? 0x7f800000
                       : input.dtype == DType::f64 ? 0x7ff00000
                                                   : 0)
      .add("sign", input.dtype == DType::u32 || input.dtype == DType::u64 ? 0 : 0x80000000)
      .add("flip", work.descending ? -1 : 0);

  std::vector<Round> rounds;
  std::int64_t sources = 0;
  std::int64_t source_kept = 0;
  // Merging more runs at once takes more searching, but a short round is bound by its dispatch.
  const auto ways = [&] { return rows * sources * source_kept <= 1024 * gpu.cores() ? 8 : 2; };
  for (std::int64_t span = lanes_for(length, group_threads); sources != 1; span *= ways()) {
    const std::int64_t runs = ceil_div(length, span);
    const std::int64_t kept = std::min(span, launch.output().shape.back());
    Parameters parameters = shared;
    parameters.add("span", rounds.empty() ? span : span / ways())
        .add("runs", runs)
        .add("kept", kept);
    parameters.add("sources", sources).add("source_kept", source_kept).add("ways", ways());
    const std::int64_t slots = rows * (rounds.empty() ? runs * span : sources * source_kept);
    const Layout entries = Layout::dense(DType::u32, {rows, runs * kept, words});
    if (runs > 1) gpu.check_fits(entries);
    rounds.push_back(
        {gpu.plan(shader, parameters, ceil_div(slots, group_threads), moving_cost(16 * slots)),
         entries.bytes()});
    sources = runs;
    source_kept = kept;
  }
  return in_rounds(gpu, std::move(rounds));
}

}  // namespace shoal::gpu
