#pragma once

#include <shoal/array.h>

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string_view>

#include "onnx/proto/proto.h"
#include "onnx/value.h"
#include "platform/byte_source.h"

namespace shoal::onnx {

/// A model's file and its external data. The first few megabytes' worth of files are copied, so
/// that nothing that happens to them matters. Larger ones stay open, for as long as an array needs
/// them.
class WeightReader {
 public:
  explicit WeightReader(const std::filesystem::path& model);
  /// Copies the bytes.
  explicit WeightReader(std::span<const std::byte> model);

  /// For the parser. Of a large file, this is the outline.
  [[nodiscard]] std::string_view model_bytes() const { return model_bytes_; }

  /// A constant. Its size is checked now, and a large one is read when it is needed.
  Value load(const TensorProto& tensor);

 private:
  Value load_dense(const TensorProto& tensor);
  Value load_sparse(const TensorProto& tensor);
  void parse_from(std::string bytes);
  std::shared_ptr<const ByteSource> external_file(std::string_view location);

  std::filesystem::path path_;  ///< empty for a model in memory
  std::string_view model_bytes_;
  std::shared_ptr<const ByteSource> parsed_;  ///< owns `model_bytes_`
  std::shared_ptr<const ByteSource> file_;    ///< what an outline refers to
  std::map<std::filesystem::path, std::shared_ptr<const ByteSource>> external_;
  std::uint64_t room_to_keep_ = ByteSource::cheap_to_keep;
};

}  // namespace shoal::onnx
