#pragma once

#include <shoal/onnx.h>

#include <map>
#include <string>
#include <vector>

#include "command.h"
#include "commands/infer_values.h"

namespace shoal::cli {

/// The options of `infer` that give a model its inputs.
class InferInputs {
 public:
  void declare(Arguments& arguments);
  void list_files(FileGuard& files) const;

  /// Checks the options and reads the files. This needs no model, so it can precede a download.
  NamedArrays read_files();

  /// With --random, makes up those of `ports` that are not in `arrays`.
  void add_random(const std::vector<onnx::Port>& ports, NamedArrays& arrays) const;

 private:
  std::vector<std::string> files_;
  bool random_ = false;
  int seed_ = 0;
  std::vector<std::string> dim_options_;
  std::vector<std::string> shape_options_;
  std::map<std::string, std::int64_t> dims_;
  std::map<std::string, Shape> shapes_;
};

}  // namespace shoal::cli
