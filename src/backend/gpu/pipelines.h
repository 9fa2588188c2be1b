#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "backend/gpu/device.h"
#include "backend/gpu/shader.h"

namespace shoal::gpu {

class Pipeline {
 public:
  Pipeline(LogicalDevice& device, Shader shader, Parameters parameters);

  /// Compiles it, unless that has been begun.
  [[nodiscard]] const driver::Pipeline* compiled(bool in_background = false) const;
  /// A bit for each array that it writes. Pipelines that agree in this can share their bindings.
  [[nodiscard]] std::uint32_t written() const { return written_; }
  [[nodiscard]] bool checks_overflow() const { return checks_overflow_; }

 private:
  LogicalDevice& device_;
  Shader shader_;
  Parameters parameters_;
  std::uint32_t written_ = 0;
  bool checks_overflow_ = shader_.checks_overflow();
  mutable std::mutex compiling_;
  mutable std::atomic<const driver::Pipeline*> compiled_ = nullptr;
};

/// Compiling takes tens to hundreds of milliseconds, so pipelines are kept for good, and those that
/// a plan lacks are compiled together, on all cores. Threads may share it.
class Pipelines {
 public:
  explicit Pipelines(LogicalDevice& device) : device_(device) {}

  const Pipeline& request(const Shader& shader, const Parameters& parameters);
  /// A thread that is `Hurrying` leaves them to the background, and goes on to its next plan.
  void compile_requested();

 private:
  LogicalDevice& device_;
  std::mutex mutex_;
  std::unordered_map<std::string, Pipeline> known_;
  std::vector<const Pipeline*> requested_;
};

}  // namespace shoal::gpu
