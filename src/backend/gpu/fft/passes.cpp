// Breaks a transform into passes of shaders/fourier.wgsl.

#include "backend/gpu/fft/passes.h"

#include <array>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "runtime/fourier.h"

namespace shoal::gpu {
namespace {

using Kind = work::Fourier::Kind;

/// How a pass finds complex element k in an array, or leaves it there.
enum class Form : std::uint8_t {
  complex,
  real,
  /// As reals 2k and 2k + 1.
  real_pairs,
  /// From the first half of a real signal's spectrum.
  half_spectrum,
  /// The same, for a signal that will be written as pairs.
  half_spectrum_pairs,
  /// From the transform of real pairs.
  tangled,
};

constexpr std::array form_names{
    "complex", "real", "real_pairs", "half_spectrum", "half_spectrum_pairs", "tangled"};

bool holds_reals(Form form) { return form == Form::real || form == Form::real_pairs; }

/// The array at one end of a pass. Lengths count its own elements.
struct End {
  Form form = Form::complex;
  std::int64_t length = 0;
  /// Only so many are read.
  std::int64_t limit = length;
  std::int64_t offset = 0;
  bool conjugated = false;
  double scale = 1;
  bool chirped = false;
};

/// A real signal of even length is transformed as half as many complex numbers.
bool in_pairs(const work::Fourier& work) {
  return work.kind != Kind::whole && work.length % 2 == 0;
}
std::int64_t core_length(const work::Fourier& work) {
  return work.length / (in_pairs(work) ? 2 : 1);
}

GroupRequest whole_request(std::int64_t length, const work::Fourier& work, bool is_double) {
  const bool across = work.input.inner > 1;
  return {length, is_double, across, across, work.input.inner};
}

/// The length that the passes work in: the core's own, or that of Bluestein's convolution. Rader's
/// is half as long, but its scattered reads and writes make it slower on a GPU.
std::int64_t working_length(const Gpu& gpu, const work::Fourier& work, bool is_double) {
  const std::int64_t core = core_length(work);
  return has_radices(gpu, core, is_double) ? core : convolution_length(2 * core - 1);
}

class PassPlanner {
 public:
  PassPlanner(Gpu& gpu, const work::Fourier& work, const Layout& input)
      : gpu_(gpu),
        work_(work),
        is_double_(is_double(input.dtype)),
        tables_(gpu, is_double_),
        core_(core_length(work)),
        total_(working_length(gpu, work, is_double_)) {
    const End source = source_end(input);
    const End output = output_end();
    if (work.kind != Kind::from_real || !in_pairs(work)) {
      add_core(source, output);
      return;
    }
    GroupRequest request = whole_request(core_, work, is_double_);
    request.untangles = true;
    if (const auto group = total_ == core_ ? plan_group(gpu, request) : std::nullopt) {
      add_pass(*group, core_, 1, source, output);
      return;
    }
    add_core(source, {.length = core_});
    add_pass(plan_group(gpu, {1, is_double_}).value(), core_ + 1, 1, {Form::tangled, core_},
             output);
  }

  std::vector<FourierPasses::Pass> take() { return std::move(passes_); }

 private:
  [[nodiscard]] End source_end(const Layout& input) const {
    End end{Form::complex, work_.input.length, std::min(work_.input.length, work_.needed_length()),
            input.offset, work_.inverse};
    if (work_.kind == Kind::to_real) {
      end.form = in_pairs(work_) ? Form::half_spectrum_pairs : Form::half_spectrum;
    } else if (!is_complex(input.dtype)) {
      end.form = in_pairs(work_) ? Form::real_pairs : Form::real;
    }
    return as_wide_as_possible(end);
  }

  [[nodiscard]] End output_end() const {
    const Form real = in_pairs(work_) ? Form::real_pairs : Form::real;
    return as_wide_as_possible({.form = work_.kind == Kind::to_real ? real : Form::complex,
                                .length = work_.output_length(),
                                .conjugated = work_.inverse,
                                .scale = work_.scale});
  }

  /// Aligned pairs of reals are complex numbers already, and move in one access.
  [[nodiscard]] End as_wide_as_possible(End end) const {
    if (end.form == Form::real_pairs && work_.input.inner == 1 && end.length % 2 == 0 &&
        end.offset % 2 == 0) {
      end.form = Form::complex;
      end.length /= 2;
      end.limit /= 2;
      end.offset /= 2;
    }
    return end;
  }

  void add_core(End source, End output) {
    if (total_ == core_) {
      add_passes(fewest_passes(total_, false), source, output);
      return;
    }
    const work::Fourier kernel{
        {1, total_, 1}, total_, Kind::whole, false, 1.0 / static_cast<double>(total_)};
    const FourierPasses passes(
        gpu_, kernel, Layout::dense(is_double_ ? DType::complex128 : DType::complex64, {total_}));
    const SharedTable spectrum = tables_.spectrum(
        core_, total_, [passes](const Memory& values) { return passes.run(values); });
    source.chirped = output.chirped = true;

    // The first transform's last pass has just the elements that the second's first pass needs, so
    // they are one.
    std::vector<GroupPlan> groups = fewest_passes(total_, true);
    if (const std::int64_t left = total_ / groups.back().request.length; left > 1) {
      std::ranges::copy(fewest_passes(left, false), std::back_inserter(groups));
    }
    add_passes(groups, source, output, spectrum);
  }

  void add_passes(const std::vector<GroupPlan>& groups, const End& source, const End& output,
                  const SharedTable& spectrum = nullptr) {
    const End between{.length = total_};
    std::int64_t span = 1;
    for (const GroupPlan& group : groups) {
      const bool convolves = group.request.convolves;
      add_pass(group, total_, span, &group == &groups.front() ? source : between,
               &group == &groups.back() ? output : between, convolves ? spectrum : nullptr);
      span = (convolves ? 1 : span) * group.request.length;
    }
  }

  /// For what is `left` of the length. If it `convolves`, the last pass does.
  [[nodiscard]] std::vector<GroupPlan> fewest_passes(std::int64_t left, bool convolves) const {
    std::vector<GroupPlan> groups;
    for (int count = 1; !split(left, count, convolves, groups); ++count) {
    }
    return groups;
  }

  /// Appends `count` passes, even and with few stages, for what is left of the length.
  bool split(std::int64_t left, int count, bool convolves, std::vector<GroupPlan>& groups) const {
    const double even = std::pow(static_cast<double>(left), 1.0 / count);
    Shape divisors{1};
    for (const std::int64_t prime : prime_factors(left)) {
      for (const std::int64_t divisor : Shape(divisors)) {
        if (std::ranges::find(divisors, divisor * prime) == divisors.end())
          divisors.push_back(divisor * prime);
      }
    }
    std::erase_if(divisors, [&](std::int64_t divisor) {
      return count == 1 ? divisor != left : divisor == 1 || divisor == left;
    });
    std::ranges::sort(divisors, {}, [&](std::int64_t divisor) {
      // A longer pass takes too few lines side by side.
      constexpr std::int64_t longest = 1024;
      const std::int64_t rest = left / divisor;
      const bool is_pair = count == 2 && std::max(divisor, rest) <= longest;
      return std::abs(std::log(static_cast<double>(divisor) / even)) +
             (is_pair ? cost_in_stages(divisor) + cost_in_stages(rest) : 10);
    });

    const std::int64_t span = total_ / left;
    const std::int64_t inner = work_.input.inner;
    for (const std::int64_t length : divisors) {
      const std::int64_t side_by_side = total_ / length * inner;
      const bool turns_back = convolves && count == 1;
      const bool writes_across = (turns_back ? 1 : span) * inner > 1;
      const auto group = plan_group(gpu_, {length, is_double_, side_by_side > 1, writes_across,
                                           side_by_side, span > 1, turns_back});
      if (!group) continue;
      groups.push_back(*group);
      if (count == 1 || split(left / length, count - 1, convolves, groups)) return true;
      groups.pop_back();
    }
    return false;
  }

  [[nodiscard]] std::vector<std::uint32_t> factor_of(const End& end) const {
    const std::array<double, 2> factor{end.scale, end.conjugated ? -end.scale : end.scale};
    const std::array<float, 4> narrow{static_cast<float>(factor[0]), static_cast<float>(factor[1])};
    std::vector<std::uint32_t> words(4);
    std::memcpy(words.data(), is_double_ ? static_cast<const void*>(factor.data()) : narrow.data(),
                sizeof factor);
    return words;
  }

  void add_pass(const GroupPlan& group, std::int64_t total, std::int64_t span, const End& source,
                const End& output, const SharedTable& spectrum = nullptr) {
    const GroupRequest& request = group.request;
    const auto element = [](bool real) { return real ? "Real" : "Complex"; };
    const bool has_real_roots = request.untangles || source.form == Form::tangled ||
                                source.form == Form::half_spectrum_pairs;

    Shader shader{"fourier",
                  {},
                  {{"source", {}, Access::read_plain, element(holds_reals(source.form))},
                   {"output", {}, Access::write_plain, element(holds_reals(output.form))}}};
    shader.set("Real", is_double_ ? "f64" : "f32")
        .set("Source", element(holds_reals(source.form)))
        .set("statements", group_statements(group));
    for (std::size_t form = 0; form < form_names.size(); ++form) {
      shader.set(std::string("reads_") + form_names.at(form),
                 source.form == static_cast<Form>(form));
    }
    shader.set("writes_real", output.form == Form::real)
        .set("writes_real_pairs", output.form == Form::real_pairs)
        .set("reads_chirped", source.chirped)
        .set("writes_chirped", output.chirped)
        .set("has_spectrum", spectrum != nullptr)
        .set("has_real_roots", has_real_roots)
        .set("untangles", request.untangles)
        .set("continues", request.continues)
        .set("contiguous", work_.input.inner == 1)
        .set("total", total)
        .set("radix", request.length)
        .set("span", span)
        .set("output_span", request.convolves ? 1 : span)
        .set("core", core_)
        .set("fine_roots", Tables::fine_roots(span * request.length))
        .set("threads", group.lanes * group.transforms)
        .set("group_transforms", group.transforms)
        .set("exchanged_count", group.stride * group.transforms);

    std::vector<SharedTable> tables;
    const auto bind = [&](const char* name, SharedTable table) {
      shader.bindings.push_back({name, {}, Access::read_plain, "Complex"});
      tables.push_back(std::move(table));
    };
    if (group.radices.size() > 1) bind("stage_roots", tables_.stage_roots(group));
    if (request.continues) bind("long_roots", tables_.long_roots(span * request.length));
    if (has_real_roots) bind("real_roots", tables_.real_roots(core_));
    if (source.chirped || output.chirped) bind("chirp", tables_.chirp(core_));
    if (spectrum) bind("spectrum", spectrum);

    const std::int64_t lines = work_.input.outer * work_.input.inner;
    const std::int64_t transforms = lines * (total / request.length);
    Parameters parameters;
    parameters.add("transforms", transforms)
        .add("inner", work_.input.inner)
        .add("source_offset", source.offset)
        .add("source_length", source.length)
        .add("source_limit", source.limit)
        .add("output_length", output.length)
        .add_block("source_factor", "Complex", factor_of(source))
        .add_block("output_factor", "Complex", factor_of(output));
    // Consumer GPUs do f64 up to 64 times slower.
    const double cost = moving_cost(lines * total) * (is_double_ ? 32 : 2);
    const std::size_t element_bytes = (is_double_ ? 8U : 4U)
                                      << (holds_reals(output.form) ? 0U : 1U);
    passes_.push_back({gpu_.plan(shader, parameters, ceil_div(transforms, group.transforms), cost),
                       std::move(tables), lines * output.length * element_bytes});
  }

  Gpu& gpu_;
  const work::Fourier& work_;
  bool is_double_;
  Tables tables_;
  std::int64_t core_;
  std::int64_t total_;
  std::vector<FourierPasses::Pass> passes_;
};

}  // namespace

FourierPasses::FourierPasses(Gpu& gpu, const work::Fourier& work, const Layout& input)
    : gpu_(&gpu), passes_(PassPlanner(gpu, work, input).take()) {}

std::int64_t FourierPasses::working_bytes(const Gpu& gpu, const work::Fourier& work, DType input) {
  const std::int64_t ends = work.kind == Kind::from_real ? work.output_length() : core_length(work);
  return std::max(working_length(gpu, work, is_double(input)), ends) *
         static_cast<std::int64_t>(size_of(complex_type(input)));
}

Memory FourierPasses::run(Memory input, const Memory& output) const {
  for (const Pass& pass : passes_) {
    std::vector<Memory> arrays{std::move(input), output && &pass == &passes_.back()
                                                     ? output
                                                     : gpu_->allocate(pass.output_bytes)};
    for (const SharedTable& table : pass.tables) arrays.push_back(table->memory());
    gpu_->run(pass.dispatch, arrays);
    input = arrays[1];
  }
  return input;
}

std::size_t FourierPasses::table_bytes() const {
  std::size_t bytes = 0;
  for (const Pass& pass : passes_) {
    for (const SharedTable& table : pass.tables) bytes += table->bytes();
  }
  return bytes;
}

}  // namespace shoal::gpu
