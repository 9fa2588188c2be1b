#pragma once

// Fields of a protocol buffer, from which tests build ONNX files.

#include <shoal/onnx.h>
#include <cstdint>
#include <protozero/pbf_writer.hpp>

#include <string>

namespace shoal {

inline std::string text(int field, const std::string& value) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_string(field, value);
  return bytes;
}

inline std::string varint(int field, std::int64_t value) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_int64(field, value);
  return bytes;
}

inline onnx::Model load_model(const std::string& bytes) {
  return onnx::Model::from_bytes(std::as_bytes(std::span(bytes)));
}

}  // namespace shoal
