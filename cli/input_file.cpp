#include "input_file.h"

#include "platform/files.h"

namespace shoal::cli {

InputFile::InputFile(const std::string& path) {
  std::error_code unknown;
  if (path != "-" && std::filesystem::is_regular_file(path, unknown)) {
    mapped_.emplace(path);
  } else {
    contents_ = read_file(path == "-" ? "/dev/stdin" : path);
  }
}

}  // namespace shoal::cli
