#pragma once

#include <shoal/array.h>

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string_view>

#include "onnx/proto.h"
#include "onnx/value.h"

namespace shoal::onnx {

class StoredBytes;

/// A model's file and its external data, mapped. An array keeps its own file mapped.
class Weights {
 public:
  explicit Weights(const std::filesystem::path& model);
  /// Copies the bytes.
  explicit Weights(std::span<const std::byte> model);

  [[nodiscard]] std::string_view model_bytes() const;

  /// A constant. Its size is checked now, and a large one is read when it is needed.
  Value load(const TensorProto& tensor);

  /// Gives back the memory of what loading has read.
  void release_pages() const;

 private:
  Value load_dense(const TensorProto& tensor);
  Value load_sparse(const TensorProto& tensor);
  std::shared_ptr<const StoredBytes> external_file(std::string_view location);

  std::filesystem::path path_;  ///< empty for a model in memory
  std::shared_ptr<const StoredBytes> model_;
  std::map<std::filesystem::path, std::shared_ptr<const StoredBytes>> external_;
};

}  // namespace shoal::onnx
