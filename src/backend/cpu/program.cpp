#include "backend/cpu/program.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <optional>

#include "backend/cpu/functions.h"
#include "backend/cpu/quantizing_chains.h"
#include "backend/cpu/shares.h"
#include "backend/cpu/strided.h"

namespace shoal::cpu {
namespace {

constexpr std::int64_t block_elements = 768;
constexpr std::int64_t long_row = 192;
/// The odd cache lines keep buffers from sharing their low address bits, which stalls loads.
constexpr std::int64_t buffer_bytes = block_elements * 8 + 192;

struct PairRule {
  Op first;
  Op second;
  Pair pair;
};

constexpr std::array pair_rules{
    PairRule{Op::multiply, Op::add, Pair::multiply_add},
    PairRule{Op::add, Op::add, Pair::add_add},
    PairRule{Op::add, Op::multiply, Pair::add_multiply},
    PairRule{Op::add, Op::maximum, Pair::add_maximum},
    PairRule{Op::maximum, Op::minimum, Pair::maximum_minimum},
    PairRule{Op::multiply, Op::divide, Pair::multiply_divide},
};

std::vector<int> count_uses(const Expression& expression) {
  std::vector<int> uses(expression.steps.size());
  for (const Expression::Step& step : expression.steps) {
    for (int index = 0; index < info_of(step.op).arity; ++index) ++uses[step.arguments.at(index)];
  }
  return uses;
}

}  // namespace

Program::Program(const Launch& launch)
    : step_count_(static_cast<int>(launch.expression.steps.size())),
      output_size_(static_cast<std::int64_t>(size_of(launch.output().dtype))) {
  const Expression& expression = launch.expression;
  for (int index = 0; index < step_count_; ++index) {
    const Expression::Step& step = expression.steps[index];
    if (step.op == Op::product) {
      product_step_ = index;
      product_size_ = static_cast<std::int64_t>(size_of(step.dtype));
    } else if (step.op == Op::scalar) {
      Scalar& scalar = scalars_.emplace_back(Scalar{{}, index});
      for (std::size_t at = 0; at < scalar.repeated.size(); at += size_of(step.dtype)) {
        std::memcpy(&scalar.repeated[at], &expression.scalars[step.arguments[0]],
                    size_of(step.dtype));
      }
    } else if (step.op == Op::input) {
      const Layout view = launch.inputs[step.arguments[0]].layout.collapsed();
      const std::int64_t period = view.strides[0] == 0 ? view.size() / view.shape[0] : 0;
      sources_.push_back(
          {index, step.arguments[0], view, view.is_dense(), period, buffer_count_++});
    }
  }
  add_instructions(expression);
  assign_buffers();
}

void Program::add_instructions(const Expression& expression) {
  const std::vector<int> uses = count_uses(expression);
  std::vector<bool> paired(step_count_);
  // Backwards, so that a step can take over the one that feeds it.
  for (int index = step_count_ - 1; index >= 0; --index) {
    const Expression::Step& step = expression.steps[index];
    const int arity = info_of(step.op).arity;
    if (arity == 0 || paired[index]) continue;
    if (const std::optional<Chain> chain = quantizing_chain(expression, uses, index)) {
      instructions_.push_back({chain->function, index, chain->arguments, 3, 0});
      for (const int inner : chain->inner_steps) paired[inner] = true;
      continue;
    }
    const DType from = expression.steps[step.arguments.at(arity - 1)].dtype;
    Instruction instruction{find_function(step.op, from, step.dtype), index, step.arguments, arity,
                            0};

    const int sides = step.dtype != DType::f32 || arity != 2 ? 0 : step.op == Op::divide ? 1 : 2;
    for (int side = 0; side < sides && instruction.arity == 2; ++side) {
      const int feeder = step.arguments.at(side);
      const Expression::Step& first = expression.steps[feeder];
      for (const PairRule& rule : pair_rules) {
        if (rule.first != first.op || rule.second != step.op || uses[feeder] != 1) continue;
        const std::array arguments{first.arguments[0], first.arguments[1],
                                   step.arguments.at(1 - side)};
        instruction = {vector_function(rule.pair), index, arguments, 3, 0};
        paired[feeder] = true;
      }
    }
    instructions_.push_back(instruction);
  }
  std::ranges::reverse(instructions_);
}

void Program::assign_buffers() {
  // Backwards: a buffer is taken at its value's last use. It is freed only after the arguments have
  // theirs, because a function that widens must not write over its argument.
  std::vector<int> buffer_of(step_count_, -1);
  std::vector<bool> computed(step_count_);
  for (const Instruction& instruction : instructions_) computed[instruction.step] = true;
  std::vector<int> free;
  const auto take = [&](int step) {
    if (!computed[step] || buffer_of[step] >= 0) return;
    if (free.empty()) free.push_back(buffer_count_++);
    buffer_of[step] = free.back();
    free.pop_back();
  };
  for (auto at = instructions_.rbegin(); at != instructions_.rend(); ++at) {
    take(at->step);
    at->buffer = buffer_of[at->step];
    for (int index = 0; index < at->arity; ++index) take(at->arguments.at(index));
    free.push_back(at->buffer);
  }
}

/// One thread's buffers, and what they still hold from its previous block.
struct Program::Bound::Workspace {
  struct Held {
    std::int64_t phase = -1;
    std::int64_t step_phase = 0;
    std::int64_t width = 0;
    std::int64_t rows = 0;
  };

  std::uint64_t serial = 0;
  std::byte* buffers = nullptr;
  /// Each step's `Argument`, in two parts: reading both at once, just after writing one, stalls.
  std::vector<const void*> values;
  std::vector<std::size_t> masks;
  std::vector<Held> held;
};

Program::Bound::Bound(const Program& program, Inputs inputs, std::byte* output)
    : program_(program), output_(output) {
  static std::atomic<std::uint64_t> runs = 0;
  serial_ = ++runs;
  for (const Source& source : program.sources_) {
    sources_.push_back(first_element(inputs[source.input], source.view));
  }
}

void Program::Bound::run(Region region, const void* product) const {
  thread_local Workspace workspace;
  if (workspace.serial != serial_) {
    workspace.serial = serial_;
    workspace.buffers = scratch<Workspace>(program_.buffer_count_ * buffer_bytes);
    workspace.values.resize(program_.step_count_);
    workspace.masks.assign(program_.step_count_, Argument().mask);
    workspace.held.assign(sources_.size(), {});
    for (const Scalar& scalar : program_.scalars_) {
      workspace.values[scalar.step] = scalar.repeated.data();
      workspace.masks[scalar.step] = 0;
    }
  }

  // Blocks of whole rows meet a bias in the same phase each time, so it is gathered only once.
  const std::int64_t width = std::min(region.width, block_elements);
  // Long rows that lie apart are taken one at a time, which needs no copies.
  const std::int64_t rows = !region.contiguous() && width >= long_row ? 1 : block_elements / width;
  for (std::int64_t column = 0; column < region.width; column += width) {
    for (std::int64_t row = 0; row < region.rows; row += rows) {
      const Region block{region.first + row * region.step + column,
                         std::min(rows, region.rows - row), std::min(width, region.width - column),
                         region.step};
      const std::int64_t skipped = (row * region.width + column) * program_.product_size_;
      run_block(block,
                product == nullptr ? nullptr : static_cast<const std::byte*>(product) + skipped,
                workspace);
    }
  }
}

void Program::Bound::add_to(Prefetcher& prefetcher, Region region) const {
  const auto add = [&](const std::byte* array, std::int64_t size) {
    const std::int64_t rows = region.contiguous() ? 1 : region.rows;
    prefetcher.add(array + region.first * size, region.rows / rows * region.width * size, rows,
                   region.step * size);
  };
  add(output_, program_.output_size_);
  for (std::size_t index = 0; index < sources_.size(); ++index) {
    const Source& source = program_.sources_[index];
    if (source.dense) add(sources_[index], static_cast<std::int64_t>(size_of(source.view.dtype)));
  }
}

// Out of line, it reads `block` in wider pieces than it was written in, which waits for all earlier
// stores.
[[gnu::always_inline]] inline void Program::Bound::run_block(const Region& block,
                                                             const std::byte* product,
                                                             Workspace& workspace) const {
  const std::int64_t count = block.rows * block.width;
  const std::int64_t output_size = program_.output_size_;
  std::byte* const direct = block.contiguous() ? output_ + block.first * output_size : nullptr;
  std::vector<const void*>& values = workspace.values;
  if (program_.product_step_ >= 0) values[program_.product_step_] = product;

  for (std::size_t index = 0; index < sources_.size(); ++index) {
    const Source& source = program_.sources_[index];
    const auto size = static_cast<std::int64_t>(size_of(source.view.dtype));
    if (source.dense && direct != nullptr) {
      values[source.step] = sources_[index] + block.first * size;
      continue;
    }
    if (program_.instructions_.empty() && direct != nullptr) {
      gather(source.view, sources_[index], block.first, count, direct);
      return;
    }
    std::byte* const buffer = workspace.buffers + source.buffer * buffer_bytes;
    values[source.step] = buffer;
    if (source.period != 0) {
      Workspace::Held& held = workspace.held[index];
      const Workspace::Held wanted{block.first % source.period, block.step % source.period,
                                   block.width, block.rows};
      if (held.phase == wanted.phase && held.step_phase == wanted.step_phase &&
          held.width == wanted.width && held.rows >= wanted.rows) {
        continue;
      }
      held = wanted;
    }
    const std::int64_t run = direct != nullptr ? count : block.width;
    for (std::int64_t row = 0; row * run < count; ++row) {
      gather(source.view, sources_[index], block.first + row * block.step, run,
             buffer + row * run * size);
    }
  }

  for (const Instruction& instruction : program_.instructions_) {
    const bool last = instruction.step == program_.step_count_ - 1;
    std::byte* const target =
        last && direct != nullptr ? direct : workspace.buffers + instruction.buffer * buffer_bytes;
    const auto argument = [&](int at) {
      const int step = instruction.arguments.at(at);
      return Argument{values[step], workspace.masks[step]};
    };
    const std::array arguments{argument(0), argument(1), argument(2)};
    instruction.function(target, arguments.data(), count);
    values[instruction.step] = target;
  }

  const auto* result = static_cast<const std::byte*>(values.back());
  if (direct == nullptr) {
    copy_rows(output_ + block.first * output_size, block.step, result, block.width, 1, block.rows,
              block.width, output_size);
  } else if (result != direct) {
    std::memcpy(direct, result, count * output_size);
  }
}

Routine prepare(const work::Map& /*work*/, const Launch& launch) {
  const std::int64_t count = launch.output().size();
  const std::int64_t last = launch.output().rank() == 0 ? 1 : launch.output().shape.back();
  const std::int64_t width = last <= task_elements ? last : count;
  return [program = Program(launch), count, width](Inputs inputs, std::byte* output) {
    const Program::Bound bound(program, inputs, output);
    const std::int64_t grain = width == count ? task_elements : round_up(task_elements, width);
    parallel_shares(count, grain, [&](std::int64_t from, std::int64_t to) {
      const std::int64_t run = std::min(width, to - from);
      bound.run({from, (to - from) / run, run, run});
    });
  };
}

}  // namespace shoal::cpu
