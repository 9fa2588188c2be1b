#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "backend/webgpu/device.h"
#include "backend/webgpu/shader.h"

namespace shoal::webgpu {

struct Pipeline {
  BindGroupLayoutHandle layout;
  ComputePipelineHandle handle;
};

/// Compiling takes tens to hundreds of milliseconds, so pipelines are kept for good, and those that
/// a plan lacks are compiled together, on all cores.
class Pipelines {
 public:
  explicit Pipelines(LogicalDevice& device) : device_(device) {}

  /// The pipeline is usable after the next `compile_requested`.
  const Pipeline& request(const Shader& shader, const Parameters& parameters);
  void compile_requested();

 private:
  struct Request {
    Pipeline* pipeline;
    Shader shader;
    Parameters parameters;
  };

  void compile(const Request& request);

  LogicalDevice& device_;
  std::unordered_map<std::string, Pipeline> known_;
  std::vector<Request> requested_;
};

}  // namespace shoal::webgpu
