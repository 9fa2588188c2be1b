#include "backend/webgpu/backend.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "backend/webgpu/gpu.h"
#include "backend/webgpu/timer.h"
#include "core/error_kinds.h"
#include "core/pool.h"
#include "core/statistics.h"

namespace shoal::webgpu {
namespace {

WGPUBuffer buffer_of(const Memory& memory) { return static_cast<WGPUBuffer>(memory.get()); }

bool only_moves_data(const Launch& launch) {
  return std::holds_alternative<work::Take>(launch.work) ||
         std::holds_alternative<work::Concatenate>(launch.work) ||
         (std::holds_alternative<work::Map>(launch.work) && launch.expression.steps.size() == 1);
}

/// Why the CPU must do this launch; empty if it need not.
std::string_view reason_to_decline(const Launch& launch, const Adapter& adapter) {
  if (std::holds_alternative<work::Fourier>(launch.work)) {
    return is_double(launch.output.dtype) && !adapter.doubles ? "a double-precision FFT" : "";
  }
  const auto has_double = [](const Expression::Step& step) { return step.dtype == DType::f64; };
  if (!only_moves_data(launch) && (launch.output.dtype == DType::f64 ||
                                   std::ranges::any_of(launch.expression.steps, has_double))) {
    return "f64 arithmetic";
  }
  const auto* scatter = std::get_if<work::Scatter>(&launch.work);
  if (scatter != nullptr && scatter->op != Op::add && launch.output.dtype == DType::i64) {
    return "scattering i64 by product, maximum or minimum";
  }
  const auto* pool = std::get_if<work::Pool>(&launch.work);
  const auto* product = std::get_if<work::Product>(&launch.work);
  if ((pool != nullptr && !window_fits(pool->pass)) ||
      (product != nullptr && product->depthwise &&
       !std::ranges::all_of(product->passes, window_fits))) {
    return "pooling or depthwise convolution with so large a window";
  }
  return {};
}

class WebGpuBackend final : public Gpu {
 public:
  explicit WebGpuBackend(const Adapter& adapter)
      : device_(adapter),
        pool_([this](std::size_t bytes) { return create_array(bytes); },
              adapter.info.max_array_bytes) {}

  [[nodiscard]] const DeviceInfo& info() const override { return device_.adapter().info; }

  Kernel prepare(const Launch& launch) override {
    claim_drivers();
    if (const std::string_view reason = reason_to_decline(launch, device_.adapter());
        !reason.empty()) {
      notice(fmt::format("{} runs on the CPU instead of {}", reason, info().name));
      return nullptr;
    }
    if (launch.sizes_vary && is_new("copies")) request_copies(*this);
    return std::visit([&](const auto& work) { return kernel_for(work, launch); }, launch.work);
  }

  void compile() override { pipelines_.compile_requested(); }
  void submit() override { commands_.submit_unless_busy(); }

  void synchronize() override {
    claim_drivers();
    timer_.collect();
    commands_.submit();
    device_.wait();
    report_bad_index();
  }

  Memory upload(std::span<const std::byte> host) override {
    check_fits(host.size(), "an array");
    Memory memory = allocate(host.size());
    commands_.upload(host, buffer_of(memory));
    return memory;
  }

  void download(const Memory& memory, std::span<std::byte> host) override {
    claim_drivers();
    report_bad_index();
    commands_.download(buffer_of(memory), host);
    ++statistics().readbacks;
  }

  void run_timed(KernelTime row, const std::function<void()>& run) override {
    if (device_.adapter().timestamps) {
      timer_.run(std::move(row), run);
    } else {
      Backend::run_timed(std::move(row), run);
    }
  }

  void check_fits(const Layout& layout) const override {
    if (std::cmp_greater(layout.bytes(), info().max_array_bytes)) {
      check_fits(layout.bytes(),
                 fmt::format("the {} array {}", name_of(layout.dtype), to_string(layout.shape)));
    }
  }

  [[nodiscard]] std::int64_t workgroup_bytes() const override {
    return device_.adapter().limits.maxComputeWorkgroupStorageSize;
  }

  [[nodiscard]] std::int64_t workgroup_threads() const override {
    return device_.adapter().limits.maxComputeInvocationsPerWorkgroup;
  }

  Memory allocate(std::size_t bytes) override {
    claim_drivers();
    return pool_.acquire(bytes);
  }

  const Pipeline& request(const Shader& shader, const Parameters& parameters) override {
    return pipelines_.request(shader, parameters);
  }

  bool is_new(std::string name) override { return names_.insert(std::move(name)).second; }

  void run(const Dispatch& dispatch, const std::vector<Memory>& arrays) override {
    std::vector<WGPUBuffer> buffers(arrays.size());
    std::ranges::transform(arrays, buffers.begin(), buffer_of);
    commands_.dispatch(dispatch, buffers);
  }

  const Memory& index_flag(bool checked) override {
    if (!index_flag_) index_flag_ = create_array(sizeof(std::uint32_t));
    index_flag_pending_ |= checked;
    return index_flag_;
  }

 private:
  template <class Work>
  Kernel kernel_for(const Work& work, const Launch& launch) {
    check_fits(launch.output);
    return [this, routine = webgpu::prepare(*this, work, launch),
            bytes = launch.output.bytes()](Inputs inputs) {
      Memory output = allocate(bytes);
      routine(inputs, output);
      return std::make_shared<Storage>(bytes, *this, std::move(output));
    };
  }

  Kernel kernel_for(const work::Fourier& work, const Launch& launch) {
    return prepare_fourier(*this, work, launch);
  }

  Memory create_array(std::size_t bytes) {
    BufferHandle buffer = device_.create_buffer(
        bytes, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst);
    return {buffer.release(), [this](WGPUBuffer array) {
              commands_.forget_bind_groups();
              BufferHandle::deleter_type()(array);
            }};
  }

  void check_fits(std::size_t bytes, std::string_view what) const {
    if (std::cmp_less_equal(bytes, info().max_array_bytes)) return;
    unsupported("{} takes {} bytes, past the limit of {} on {}: use smaller pieces or the CPU",
                what, bytes, info().max_array_bytes, info().name);
  }

  void report_bad_index() {
    if (!std::exchange(index_flag_pending_, false)) return;
    std::uint32_t flag = 0;
    commands_.download(buffer_of(index_flag_), std::as_writable_bytes(std::span(&flag, 1)));
    if (flag == 0) return;
    index_flag_.reset();
    fail_as<BadIndex>("take: an index that was computed on the GPU is out of range");
  }

  LogicalDevice device_;
  Pipelines pipelines_{device_};
  Commands commands_{device_};
  Timer timer_{device_, commands_};
  Pool pool_;
  Memory index_flag_;
  bool index_flag_pending_ = false;
  std::unordered_set<std::string> names_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Adapter& adapter) {
  return std::make_unique<WebGpuBackend>(adapter);
}

}  // namespace shoal::webgpu
