#pragma once

// Models by name. A name is a local path, a short name such as "minilm", a Hugging Face
// repository ("owner/name"), or one file of a repository ("owner/name:onnx/model.onnx").

#include <shoal/error.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::hub {

/// The model is not cached, and the hub did not deliver it.
class Unavailable : public Error {
 public:
  using Error::Error;
};

/// Called as a file arrives, last with `done == total`. While a request waits to be made again, it
/// is called with no name, so that it can throw.
using Progress = std::function<void(std::string_view file, std::int64_t done, std::int64_t total)>;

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

/// Brings the cached model up to date, replaces damaged files, and returns its folder.
std::filesystem::path pull(const std::string& model, const Progress& progress);

/// Deletes a model from the cache, and returns the bytes freed.
std::int64_t remove(const std::string& model);

/// Whether `name` has the form of a Piper voice's, such as "en_US-ljspeech-medium". Each of those
/// is a short name, listed or not.
bool is_piper_voice(std::string_view name);

/// Reads a yes-or-no variable as the hub's own clients do.
bool is_switched_on(const char* variable);

struct Listing {
  std::string name;
  std::string description;       ///< of a short name
  std::filesystem::path folder;  ///< empty unless it is cached whole
  std::int64_t bytes = 0;        ///< on disk, with any unfinished download
};

/// The short names, then the other cached models.
std::vector<Listing> list();

}  // namespace shoal::hub
