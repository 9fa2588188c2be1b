#pragma once

#include <shoal/array.h>

#include <filesystem>
#include <map>
#include <memory>
#include <string_view>

#include "core/os.h"
#include "onnx/proto.h"

namespace shoal::onnx {

/// A model's file and its external data, mapped. An array keeps its own file mapped.
class Weights {
 public:
  explicit Weights(const std::filesystem::path& model);

  [[nodiscard]] std::string_view model_bytes() const;

  /// A constant. Its size is checked now, and a large one is read when it is needed.
  Array load(const TensorProto& tensor);

  /// Gives back the memory of what loading has read.
  void release_pages() const;

 private:
  std::shared_ptr<const MappedFile> external_file(std::string_view location);

  std::filesystem::path path_;
  std::shared_ptr<const MappedFile> model_;
  std::map<std::filesystem::path, std::shared_ptr<const MappedFile>> external_;
};

}  // namespace shoal::onnx
