#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/node.h"
#include "runtime/backend.h"

namespace shoal {

/// An array inside a plan: a view of the storage in one slot.
struct Value {
  int slot = 0;
  Layout layout;
  bool constant = false;

  [[nodiscard]] Value viewed_as(const Layout& view) const { return {slot, view, constant}; }
};

using Storages = std::vector<std::shared_ptr<Storage>>;

/// Kernels over numbered slots, ready to run any number of times, on any threads at once.
class Plan {
 public:
  /// `choose_backend` is asked at the first launch, so that views alone open no GPU.
  explicit Plan(Backend& (*choose_backend)()) : choose_backend_(choose_backend) {}
  explicit Plan(Backend& backend) : backend_(&backend) {}

  Backend& backend();

  /// A slot that holds `storage` on every run.
  int capture(std::shared_ptr<Storage> storage);
  /// A slot for the next of `run`'s parameters.
  int add_parameter();
  [[nodiscard]] Storage& captured(int slot) const { return *slots_[slot]; }

  /// Adds a launch over `inputs`, and returns its output.
  Value add(std::string name, Launch::Work work, const std::vector<Value>& inputs, Layout output,
            Expression expression = {});
  /// The same for a launch with several outputs.
  std::vector<Value> add(std::string name, Launch::Work work, const std::vector<Value>& inputs,
                         const std::vector<Layout>& outputs);
  /// The same for one whose first output starts as `target`, which is dense. If nothing else can
  /// read `target` afterwards, it donates its memory and is updated in place. Otherwise it is
  /// copied. Any `more_outputs` follow it.
  std::vector<Value> add_update(std::string name, Launch::Work work, const Value& target,
                                const std::vector<Value>& inputs,
                                std::vector<Layout> more_outputs = {});

  /// Adds a launch that works in `buffers`, which lie on the device. A profile shows `shape`.
  void add_custom(std::string name, work::Custom work, const std::vector<Memory>& buffers,
                  const Dims& shape);

  void add_output(const Value& value) { outputs_.push_back(value); }
  /// Later runs return only the first `count` outputs.
  void keep_outputs(std::size_t count);
  void expect_other_sizes() { sizes_vary_ = true; }

  /// Comes after the last `add`: compiles, and lays out the memory.
  void finish();

  /// A parameter that nothing else owns may be updated in place.
  [[nodiscard]] std::vector<Tensor> run(Storages parameters) const;

 private:
  static constexpr int none = -1;

  struct Output {
    int slot;
    std::size_t bytes;
    /// The block that it shares with other results, each at its own time; or none.
    int block = none;
    bool is_last_in_block = false;
  };

  struct Step {
    Kernel kernel;
    Backend* backend = nullptr;
    std::vector<int> inputs = {};
    std::vector<Output> outputs = {};
    /// The slot that its first output starts as, and the kernel that copies that.
    int target = none;
    Kernel copy = {};
    std::vector<int> last_reads = {};
    std::string name = {};
    std::vector<Dims> shapes = {};

    /// Where its outputs lie.
    [[nodiscard]] Backend& home() const;
  };

  class Run;

  Value within_binding(const Value& value);
  Step& add_step(std::string name, Launch& launch, const std::vector<Value>& inputs);
  void find_last_reads();
  void assign_blocks();

  Backend& (*choose_backend_)() = nullptr;
  Backend* backend_ = nullptr;
  bool sizes_vary_ = false;
  Storages slots_;
  std::vector<int> parameters_;
  std::vector<Step> steps_;
  std::vector<Value> outputs_;
  std::vector<std::size_t> block_bytes_;
};

}  // namespace shoal
