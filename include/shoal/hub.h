#pragma once

// The cache of models that come from the Hugging Face hub. A model's name is a local path, a short
// name such as "minilm", a repository ("owner/name"), or one file of a repository
// ("owner/name:onnx/model.onnx"). Each job has a `download` that takes such a name.

#include <shoal/error.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace shoal::hub {

/// The model is not cached, and the hub did not deliver it.
class Unavailable : public Error {
 public:
  using Error::Error;
};

/// Called as a file arrives, last with `done == total`. While a request waits to be made again, it
/// is called with no name, so that it can throw.
using Progress = std::function<void(std::string_view file, std::int64_t done, std::int64_t total)>;

/// Whether the user has set HF_HUB_DISABLE_PROGRESS_BARS.
bool progress_bars_disabled();

/// Brings the cached model up to date, replaces damaged files, and returns its folder.
std::filesystem::path pull(const std::string& model, const Progress& progress = {});

/// Deletes a model from the cache, and returns the bytes freed.
std::int64_t remove(const std::string& model);

/// Whether `name` has the form of a Piper voice's, such as "en_US-ljspeech-medium". Each of those
/// is a short name, listed or not.
bool is_piper_voice(std::string_view name);

struct Listing {
  std::string name;
  std::string description;       ///< of a short name
  std::filesystem::path folder;  ///< empty unless it is cached whole
  std::int64_t bytes = 0;        ///< on disk, with any unfinished download
};

/// The short names, then the other cached models.
std::vector<Listing> list();

}  // namespace shoal::hub
#pragma GCC visibility pop
