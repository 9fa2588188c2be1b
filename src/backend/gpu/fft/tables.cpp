#include "backend/gpu/fft/tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>

#include "runtime/fourier.h"
#include "runtime/parallel.h"

namespace shoal::gpu {

Memory Tables::upload(std::int64_t count, const Values& values) const {
  const Memory host = allocate_exact(bytes_of(count));
  parallel_ranges(count, 4096, [&](std::int64_t from, std::int64_t to) {
    for (std::int64_t index = from; index < to; ++index) {
      if (is_double_) {
        static_cast<std::complex<double>*>(host.get())[index] = values(index);
      } else {
        static_cast<std::complex<float>*>(host.get())[index] = values(index);
      }
    }
  });
  return gpu_->upload({static_cast<const std::byte*>(host.get()), bytes_of(count)});
}

SharedTable Tables::shared(const std::string& name, std::size_t bytes,
                           std::function<Memory()> make) const {
  static auto* const alive = new std::map<std::string, std::weak_ptr<Table>>;
  std::erase_if(*alive, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<Table>& entry =
      (*alive)[fmt::format("{} {} {}", gpu_->info().id, is_double_, name)];
  SharedTable table = entry.lock();
  if (!table) entry = table = std::make_shared<Table>(bytes, std::move(make));
  return table;
}

SharedTable Tables::of_values(const std::string& name, std::int64_t count, Values values) const {
  return shared(name, bytes_of(count),
                [*this, count, values = std::move(values)] { return upload(count, values); });
}

SharedTable Tables::stage_roots(const GroupPlan& plan) const {
  std::vector<Stage> stages = stages_of(plan);
  std::int64_t count = 0;
  for (const Stage& stage : stages) count += (stage.radix - 1) * stage.span;
  const std::string name = fmt::format("stages {} {}", plan.radices, plan.request.convolves);
  return of_values(name, count, [stages = std::move(stages)](std::int64_t index) {
    auto stage = stages.begin();
    for (; index >= (stage->radix - 1) * stage->span; ++stage) {
      index -= (stage->radix - 1) * stage->span;
    }
    return unit_root(index % stage->span * (index / stage->span + 1), stage->span * stage->radix);
  });
}

std::int64_t Tables::fine_roots(std::int64_t n) {
  return lanes_for(static_cast<std::int64_t>(std::sqrt(n)), n);
}

SharedTable Tables::long_roots(std::int64_t n) const {
  const std::int64_t fine = fine_roots(n);
  return of_values(fmt::format("long {}", n), fine + ceil_div(n, fine),
                   [n, fine](std::int64_t index) {
                     return unit_root(index < fine ? index : (index - fine) * fine, n);
                   });
}

SharedTable Tables::real_roots(std::int64_t half) const {
  return of_values(fmt::format("real {}", half), half + 1,
                   [half](std::int64_t k) { return unit_root(k, 2 * half); });
}

SharedTable Tables::chirp(std::int64_t n) const {
  return of_values(fmt::format("chirp {}", n), n,
                   [n](std::int64_t k) { return shoal::chirp(k, n); });
}

SharedTable Tables::spectrum(std::int64_t n, std::int64_t length, Transform transform) const {
  const auto make = [*this, n, length, transform = std::move(transform)] {
    return transform(upload(length, [&](std::int64_t k) {
      const std::int64_t distance = std::min(k, length - k);
      return distance < n ? std::conj(shoal::chirp(distance, n)) : 0;
    }));
  };
  return shared(fmt::format("spectrum {} {}", n, length), bytes_of(length), make);
}

}  // namespace shoal::gpu
