#pragma once

// Fields of a protocol buffer, from which tests build ONNX files.

#include <shoal/onnx.h>
#include <cstdint>
#include <protozero/pbf_writer.hpp>

#include <random>
#include <string>

#include "io/files.h"

namespace shoal {

inline std::string text(int field, const std::string& value) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_string(field, value);
  return bytes;
}

inline std::string number(int field, std::int64_t value) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_int64(field, value);
  return bytes;
}

inline onnx::Model load_model(const std::string& bytes) {
  const auto path = std::filesystem::temp_directory_path() /
                    ("shoal-test-" + std::to_string(std::random_device()()) + ".onnx");
  write_file(path, bytes);
  onnx::Model model = onnx::Model::load(path);
  std::filesystem::remove(path);
  return model;
}

}  // namespace shoal
