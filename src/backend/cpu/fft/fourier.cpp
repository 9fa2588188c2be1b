// Fourier transforms along the middle axis of a dense array. Many short lines run as one batch, a
// line to a lane. Lines that are long or few run one by one, each split over the lanes and threads.
// The choice depends on the shape alone, so the number of threads never changes a result.

#include <shoal/device.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <typeindex>

#include "backend/cpu/fft/line.h"
#include "backend/cpu/kernels.h"
#include "base/shape.h"

namespace shoal::cpu {
namespace {

/// The plans that were used last, within a budget that only the very last may exceed.
class PlanCache {
 public:
  template <class Plan>
  std::shared_ptr<const Plan> get(FourierKind kind, std::int64_t length) {
    const Key key{typeid(Plan), kind, length};
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
    } else {
      const auto plan = std::make_shared<const Plan>(kind, length);
      entries_.push_front({key, plan, plan->bytes()});
      bytes_ += plan->bytes();
      while (entries_.size() > most_plans || (bytes_ > most_bytes && entries_.size() > 1)) {
        bytes_ -= entries_.back().bytes;
        entries_.pop_back();
      }
    }
    return std::static_pointer_cast<const Plan>(entries_.front().plan);
  }

 private:
  static constexpr std::size_t most_plans = 64;
  static constexpr std::size_t most_bytes = std::size_t{256} << 20U;

  using Key = std::tuple<std::type_index, FourierKind, std::int64_t>;
  struct Entry {
    Key key;
    std::shared_ptr<const void> plan;
    std::size_t bytes;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;
  std::size_t bytes_ = 0;
};

PlanCache& plans() {
  // Never destroyed, because a static object's destructor may still compute.
  static auto* const cache = new PlanCache;
  return *cache;
}

/// The lanes run along the inner axis, unless it is short and the outer one is longer.
template <class T>
Batch<T> batch_of(const work::Fourier& work, const T* input, Packing packing, T* output) {
  const auto [outer, length, inner] = work.input;
  const bool across_inner = inner >= std::min(outer, fourier_kernels<T>().lanes) && inner > 1;
  const auto lay_out = [&](Lines& lines, std::int64_t& set_step, std::int64_t stored_length) {
    lines.step = work.input.inner * lines.width();
    lines.line_step = stored_length * lines.step;
    set_step = lines.width();
    if (across_inner) std::swap(lines.line_step, set_step);
  };
  const T sign = work.inverse && work.kind == FourierKind::whole ? -1 : 1;
  const auto scale = static_cast<T>(work.scale);
  const Packing result = work.kind == FourierKind::to_real ? Packing::real : Packing::complex;
  Batch<T> batch{.input = input,
                 .input_lines = {packing, std::min(length, work.needed_length()), 0, 0},
                 .output = output,
                 .output_lines = {result, work.output_length(), 0, 0},
                 .lines = across_inner ? inner : outer,
                 .sets = across_inner ? outer : inner,
                 .sign = sign,
                 .scales = {scale, sign * scale}};
  lay_out(batch.input_lines, batch.input_set_step, length);
  lay_out(batch.output_lines, batch.output_set_step, work.output_length());
  return batch;
}

template <class T>
bool suits_lanes(const work::Fourier& work, std::int64_t lines) {
  constexpr std::int64_t shortest_split = 256;
  // Rows are best split once a block outgrows the second-level cache. Columns would first have to
  // be copied out.
  const std::int64_t longest = work.input.inner == 1 ? 1 << 13 : 1 << 18;
  const std::int64_t length = work.length / (packs_pairs(work.kind, work.length) ? 2 : 1);
  return length < shortest_split || (length <= longest && 2 * lines > fourier_kernels<T>().lanes);
}

/// Copies the elements of `lines` between two lines with the given steps.
template <class T>
void copy_line(const Lines& lines, const T* source, std::int64_t source_step, T* target,
               std::int64_t target_step) {
  const std::int64_t last_part = lines.width() - 1;
  parallel_ranges(lines.length, task_elements, [=](std::int64_t from, std::int64_t to) {
    for (std::int64_t i = from; i < to; ++i) {
      target[i * target_step] = source[i * source_step];
      target[i * target_step + last_part] = source[i * source_step + last_part];
    }
  });
}

/// A line that is strided or needs padding goes through a dense copy.
template <class T>
void run_line(const LinePlan<T>& plan, const work::Fourier& work, const Batch<T>& batch,
              std::int64_t set, std::int64_t line) {
  const Lines& in = batch.input_lines;
  const Lines& out = batch.output_lines;
  const T* input = batch.input + set * batch.input_set_step + line * in.line_step;
  T* const output = batch.output + set * batch.output_set_step + line * out.line_step;
  const bool strided = work.input.inner > 1;

  Memory dense_input;
  if (strided || in.length < work.needed_length()) {
    const std::int64_t size = work.needed_length() * in.width();
    dense_input = allocate_pooled(size * sizeof(T));
    T* const copy = static_cast<T*>(dense_input.get());
    copy_line(in, input, in.step, copy, in.width());
    std::fill(copy + in.length * in.width(), copy + size, 0);
    input = copy;
  }
  const Memory dense_output =
      strided ? allocate_pooled(out.length * out.width() * sizeof(T)) : nullptr;
  T* const result = strided ? static_cast<T*>(dense_output.get()) : output;
  plan.run(input, in.packing, work.inverse, static_cast<T>(work.scale), result);
  if (strided) copy_line(out, result, out.width(), output, out.step);
}

template <class T>
void run(const work::Fourier& work, const Batch<T>& batch) {
  if (suits_lanes<T>(work, batch.lines)) {
    plans().get<BatchPlan<T>>(work.kind, work.length)->run(batch);
    return;
  }
  const auto plan = plans().get<LinePlan<T>>(work.kind, work.length);
  const std::int64_t count = batch.sets * batch.lines;
  // Threads share a line if it has work for all of them. Otherwise they take whole lines.
  const bool shared = work.length >= 4 * task_elements * thread_count() || count < thread_count();
  const std::int64_t grain = shared ? count : ceil_div(task_elements, work.length);
  parallel_ranges(count, grain, [&](std::int64_t from, std::int64_t to) {
    for (std::int64_t i = from; i < to; ++i) {
      run_line(*plan, work, batch, i / batch.lines, i % batch.lines);
    }
  });
}

template <class T>
Routine routine_of(const work::Fourier& work, const Layout& layout) {
  const Packing packing = layout.dtype == dtype_of<T>() ? Packing::real : Packing::complex;
  return [=](Inputs inputs, std::byte* output) {
    run(work,
        batch_of(work, first_element<T>(inputs[0], layout), packing, reinterpret_cast<T*>(output)));
  };
}

}  // namespace

Routine prepare(const work::Fourier& work, const Launch& launch) {
  const Layout& layout = launch.inputs[0].layout;
  const bool precise = layout.dtype == DType::f64 || layout.dtype == DType::complex128;
  return precise ? routine_of<double>(work, layout) : routine_of<float>(work, layout);
}

}  // namespace shoal::cpu
