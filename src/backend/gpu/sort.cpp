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
      .add("sign", input.dtype == DType::u32 ? 0 : 0x80000000)
      .add("flip", work.descending ? -1 : 0);

  std::vector<Round> rounds;
  std::int64_t halves = 0;
  std::int64_t half_kept = 0;
  for (std::int64_t span = lanes_for(length, group_threads); halves != 1; span *= 2) {
    const std::int64_t runs = ceil_div(length, span);
    const std::int64_t kept = std::min(span, launch.output().shape.back());
    Parameters parameters = shared;
    parameters.add("span", span).add("runs", runs).add("kept", kept);
    parameters.add("halves", halves).add("half_kept", half_kept);
    const std::int64_t slots = rows * (rounds.empty() ? runs * span : halves * half_kept);
    const Layout entries = Layout::dense(DType::u32, {rows, runs * kept, words});
    if (runs > 1) gpu.check_fits(entries);
    rounds.push_back(
        {gpu.plan(shader, parameters, ceil_div(slots, group_threads), moving_cost(16 * slots)),
         entries.bytes()});
    halves = runs;
    half_kept = kept;
  }
  return in_rounds(gpu, std::move(rounds));
}

}  // namespace shoal::gpu
