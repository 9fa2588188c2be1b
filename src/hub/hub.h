#pragma once

// Finds a model's files by its name. <shoal/hub.h> says what a name may be.

#include <shoal/hub.h>

namespace shoal::hub {

/// A file of a model that is about to be downloaded.
struct Offer {
  std::string name;            ///< in its repository, for messages
  std::filesystem::path path;  ///< where it will lie
  std::uint64_t size = 0;
  /// Fetches up to `count` bytes. It is empty if the file is cached already.
  std::function<std::string(std::uint64_t offset, std::uint64_t count)> read;
};
using Offers = std::vector<Offer>;

/// Throws for a model that cannot serve, before its weights are downloaded.
using Check = std::function<void(const Offers&)>;

/// The model's folder, downloaded unless it is local or cached. A short name that stands for
/// several repositories has a subfolder named after each.
std::filesystem::path model_folder(const std::string& model, const Progress& progress,
                                   const Check& check = {});

/// The ONNX file of a model that has one network; otherwise as `model_folder`.
std::filesystem::path model_file(const std::string& model, const Progress& progress,
                                 const Check& check = {});

}  // namespace shoal::hub
