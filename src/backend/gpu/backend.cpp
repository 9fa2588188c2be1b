#include "backend/gpu/backend.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "backend/gpu/driver_owner.h"
#include "backend/gpu/gpu.h"
#include "backend/gpu/kernel_cache.h"
#include "backend/gpu/occupancy.h"
#include "backend/gpu/product/matvec.h"
#include "backend/gpu/stream.h"
#include "base/error_kinds.h"
#include "platform/memory_pool.h"
#include "runtime/statistics.h"
#include "runtime/thread_mode.h"
#include "runtime/watching_overflow.h"

namespace shoal::gpu {
namespace {

bool only_moves_data(const Launch& launch) {
  return std::holds_alternative<work::Take>(launch.work) ||
         std::holds_alternative<work::Update>(launch.work) ||
         std::holds_alternative<work::Concatenate>(launch.work) ||
         (std::holds_alternative<work::Map>(launch.work) && launch.expression.steps.size() == 1);
}

bool has_double_kernel(const Launch& launch) {
  if (const auto* product = std::get_if<work::Product>(&launch.work))
    return !product->windowed && !product->grouped && launch.inputs[0].layout.dtype == DType::f64;
  return std::holds_alternative<work::Map>(launch.work) ||
         std::holds_alternative<work::Reduce>(launch.work) ||
         std::holds_alternative<work::Scan>(launch.work);
}

/// Why the CPU must do this launch; empty if it need not.
std::string_view reason_to_decline(const Launch& launch, const Adapter& adapter) {
  if (std::holds_alternative<work::Fourier>(launch.work)) {
    return is_double(launch.output().dtype) && !adapter.has(driver::f64) ? "a double-precision FFT"
                                                                         : "";
  }
  if (const auto* host = std::get_if<work::HostFunction>(&launch.work)) return host->name;
  if (std::holds_alternative<work::Panel>(launch.work)) {
    if (is_double(launch.output().dtype) && !adapter.has(driver::f64)) return "f64 arithmetic";
    const Dims& shape = launch.inputs[0].layout.shape;
    return work::Panel::suits_a_gpu(shape.end()[-2], shape.back()) ? ""
                                                                   : "factoring so tall a matrix";
  }
  const auto has_double = [](const Expression::Step& step) { return step.dtype == DType::f64; };
  if (!only_moves_data(launch) && (launch.output().dtype == DType::f64 ||
                                   std::ranges::any_of(launch.expression.steps, has_double))) {
    if (!adapter.has(driver::f64)) return "f64 arithmetic";
    if (launch.output().dtype == DType::f64 && !has_double_kernel(launch))
      return "convolving, pooling or scattering f64";
  }
  const auto* scatter = std::get_if<work::Scatter>(&launch.work);
  if (scatter != nullptr && scatter->op != Op::add && is_64_bit_integer(launch.output().dtype)) {
    return "scattering 64-bit integers by product, maximum or minimum";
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
              adapter.info.max_array_bytes, MemoryPool::Order::fixed),
        unread_flag_(create_array(sizeof(std::uint32_t))) {
    constexpr std::int64_t room_for_padding = 8 << 20;
    capabilities_.weight_bytes = adapter.info.max_array_bytes - room_for_padding;
    // A kernel that rounds binds a flag besides its arrays.
    capabilities_.half_activations = adapter.has(driver::f16) && adapter.facts.limits.arrays > 8;
    capabilities_.matrix_attention_features = matrix_attention_features(*this);
    capabilities_.normed_rows = most_matvec_rows;
    if (!adapter.info.software) cores_ = count_cores(*this);
  }

  [[nodiscard]] const DeviceInfo& info() const override { return device_.adapter().info; }
  [[nodiscard]] const Capabilities& capabilities() const override { return capabilities_; }
  [[nodiscard]] bool is_host() const override { return false; }

  Kernel prepare(const Launch& launch) override {
    claim_drivers();
    if (const auto* custom = std::get_if<work::Custom>(&launch.work))
      return gpu::prepare(*this, *custom, launch);
    if (const std::string_view reason = reason_to_decline(launch, device_.adapter());
        !reason.empty()) {
      notice(fmt::format("{} runs on the CPU instead of {}", reason, info().name));
      return {};
    }
    if (!Hurrying::is_on()) {
      for (const Launch& hurried : std::exchange(hurried_, {})) prepare_anew(hurried);
    }
    // A transform's kernel holds its tables, and may leave its result on the host.
    if (std::holds_alternative<work::Fourier>(launch.work)) return prepare_anew(launch);
    check_fits(launch.output());
    return kernels_.find_or_prepare(launch, [&] {
      Kernel kernel = prepare_anew(launch);
      if (Hurrying::is_on() && launch.sizes_vary) hurried_.push_back(launch);
      return kernel;
    });
  }

  void compile() override { pipelines_.compile_requested(); }
  void submit() override { queue_.submit_unless_busy(); }
  void submit_now() override { queue_.submit(); }

  void synchronize() override {
    const AtWork at_work;
    claim_drivers();
    device_.wait_for_pipelines();
    device_.wait(queue_.submit());
    device_.poll();
    queue_.collect_times();
    stream().raise_unreported();
  }

  Memory allocate(std::size_t bytes) override {
    claim_drivers();
    return pool_.acquire(bytes);
  }

  Memory upload(std::span<const std::byte> host) override { return upload_in_pieces(host, {}); }

  Memory upload_in_pieces(std::span<const std::byte> host,
                          const std::function<void()>& after_piece) override {
    check_fits(host.size(), "an array");
    Memory memory = allocate(host.size());
    transfers_.upload(host, memory, after_piece);
    return memory;
  }

  void download(const Memory& memory, std::span<std::byte> host) override {
    claim_drivers();
    ++statistics().readbacks;
    stream().download(memory, host);
  }

  void download_in_pieces(const Memory& memory, std::size_t bytes,
                          const PieceTaker& take) override {
    claim_drivers();
    ++statistics().readbacks;
    transfers_.download(memory, bytes, take);
  }

  void check_overflow() override { stream().check_overflow(); }

  void run_timed(KernelTime row, const std::function<void()>& run) override {
    if (!device_.adapter().has(driver::timestamps)) return Backend::run_timed(std::move(row), run);
    stream().row = Timer::new_row(std::move(row));
    const std::unique_ptr<Stream, void (*)(Stream*)> stop(&stream(),
                                                          [](Stream* own) { own->row.reset(); });
    run();
  }

  void check_fits(const Layout& layout) const override {
    if (std::cmp_greater(layout.bytes(), info().max_array_bytes)) {
      check_fits(layout.bytes(),
                 fmt::format("the {} array {}", name_of(layout.dtype), to_string(layout.shape)));
    }
  }

  [[nodiscard]] std::int64_t workgroup_bytes() const override {
    return device_.adapter().facts.limits.workgroup_bytes;
  }

  [[nodiscard]] std::int64_t workgroup_threads() const override {
    return device_.adapter().facts.limits.workgroup_threads;
  }

  [[nodiscard]] bool has_many_registers() const override {
    const driver::AdapterInfo& facts = device_.adapter().facts;
    return facts.least_subgroup == 32 && facts.greatest_subgroup == 32;
  }

  [[nodiscard]] MatrixUnits matrix_units() const override {
    const Adapter& adapter = device_.adapter();
    const driver::AdapterInfo& facts = adapter.facts;
    if (!capabilities_.half_activations || !adapter.has(driver::cooperative_matrices) ||
        !adapter.has(driver::subgroups) || (facts.matrix_side != 8 && facts.matrix_side != 16) ||
        4 * facts.greatest_subgroup > facts.limits.workgroup_threads ||
        facts.greatest_subgroup > facts.matrix_side * facts.matrix_side / 2 ||
        facts.limits.workgroup_bytes < 2560 * facts.matrix_side) {
      return {};
    }
    return {facts.matrix_side, facts.least_subgroup, facts.greatest_subgroup, info().software};
  }

  [[nodiscard]] std::int64_t cores() const override { return cores_; }

  const Pipeline& request(const Shader& shader, const Parameters& parameters) override {
    return pipelines_.request(shader, parameters);
  }

  bool is_new(std::string name) override {
    return !Hurrying::is_on() && names_.insert(std::move(name)).second;
  }

  void run(const Dispatch& dispatch, const std::vector<Memory>& arrays) override {
    if (!dispatch.pipeline->checks_overflow())
      return queue_.dispatch(dispatch, arrays, stream().row);
    std::vector<Memory> with_flag = arrays;
    with_flag.push_back(WatchingOverflow::is_on()
                            ? stream().overflow_flag([this] { return zero_word(); })
                            : unread_flag_);
    queue_.dispatch(dispatch, with_flag, stream().row);
  }

  Memory index_flag(bool checked) override {
    if (!checked) return unread_flag_;
    return stream().index_flag([this] { return zero_word(); });
  }

 private:
  Kernel prepare_anew(const Launch& launch) {
    if (launch.sizes_vary && is_new("copies")) request_copies(*this);
    return std::visit(
        [&](const auto& work) { return kernel_of(gpu::prepare(*this, work, launch)); },
        launch.work);
  }

  Memory zero_word() { return upload(std::array<std::byte, 4>{}); }
  Stream& stream() { return Stream::on(transfers_); }

  Kernel kernel_of(Routine routine) {
    return {[this, routine = std::move(routine)](Inputs inputs, Outputs outputs) {
      routine(inputs, outputs[0]);
      return stream().take_error();
    }};
  }

  static Kernel kernel_of(Kernel kernel) { return kernel; }

  Memory create_array(std::size_t bytes) {
    LogicalDevice::Buffer buffer;
    try {
      buffer = device_.create_buffer(driver::BufferKind::array, bytes);
    } catch (const OutOfMemory&) {
      // Buffers that were let go keep their memory until their work has finished.
      device_.wait(queue_.submit());
      buffer = device_.create_buffer(driver::BufferKind::array, bytes);
    }
    const auto retire = [this, release = buffer.get_deleter()](driver::Buffer* array) {
      queue_.retire({array, release});
    };
    return {buffer.release(), retire};
  }

  void check_fits(std::size_t bytes, std::string_view what) const {
    if (std::cmp_less_equal(bytes, info().max_array_bytes)) return;
    unsupported("{} takes {} bytes, past the limit of {} on {}: use smaller pieces or the CPU",
                what, bytes, info().max_array_bytes, info().name);
  }

  LogicalDevice device_;
  Capabilities capabilities_ = portable_capabilities;
  Pipelines pipelines_{device_};
  Queue queue_{device_};
  Transfers transfers_{device_, queue_};
  MemoryPool pool_;
  /// For kernels whose indices the host has checked, or that round only what was f16 before.
  Memory unread_flag_;
  std::unordered_set<std::string> names_;
  KernelCache kernels_;
  /// Those that have yet to request their pipelines for other sizes.
  std::vector<Launch> hurried_;
  /// A software driver is for tests, and so divides its work as a large GPU does.
  std::int64_t cores_ = 128;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Adapter& adapter) {
  return std::make_unique<WebGpuBackend>(adapter);
}

}  // namespace shoal::gpu
