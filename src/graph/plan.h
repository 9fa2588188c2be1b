#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/backend.h"
#include "graph/node.h"

namespace shoal {

/// An array inside a plan: a view of the storage in one slot.
struct Value {
  int slot = 0;
  Layout layout;
  bool constant = false;

  [[nodiscard]] Value viewed_as(Layout view) const { return {slot, std::move(view), constant}; }
};

/// Kernels over numbered slots, ready to run any number of times.
class Plan {
 public:
  /// `choose_backend` is asked at the first launch, so that views alone open no GPU.
  explicit Plan(Backend& (*choose_backend)()) : choose_backend_(choose_backend) {}

  /// A slot that holds `storage` on every run.
  int capture(std::shared_ptr<Storage> storage);
  /// A slot for the next of `run`'s parameters.
  int add_parameter();
  [[nodiscard]] Storage& captured(int slot) const { return *slots_[slot]; }

  /// Adds a launch over `inputs`, and returns its output.
  Value add(std::string name, Launch::Work work, const std::vector<Value>& inputs, Layout output,
            Expression expression = {});
  void add_output(Value value) { outputs_.push_back(std::move(value)); }
  /// Later runs return only the first `count` outputs.
  void keep_outputs(std::size_t count) { outputs_.resize(count); }
  void expect_other_sizes() { sizes_vary_ = true; }

  /// Comes after the last `add`: compiles, and finds where each slot's memory can be reused.
  void finish();

  [[nodiscard]] std::vector<Tensor> run(std::span<const Array> parameters) const;

 private:
  struct Step {
    Kernel kernel;
    Backend* backend;
    std::vector<int> inputs;
    int output;
    std::vector<int> last_reads;
    std::string name;
    std::vector<Shape> shapes;
  };

  Value within_binding(const Value& value);

  Backend& (*choose_backend_)();
  Backend* backend_ = nullptr;
  bool sizes_vary_ = false;
  std::vector<std::shared_ptr<Storage>> slots_;
  std::vector<int> parameters_;
  std::vector<Step> steps_;
  std::vector<Value> outputs_;
};

}  // namespace shoal
