#pragma once

// What a model's name stands for, and which of a repository's files it needs.

#include <string>
#include <vector>

#include "hub/remote.h"

namespace shoal::hub {

struct ShortName {
  std::string name;
  std::string description;
  std::vector<std::string> repositories;
  std::string file = {};  ///< the network, where the repository holds others too
};

const std::vector<ShortName>& short_names();

struct Source {
  std::string id;  ///< the only repository, or a short name for several or for part of one
  std::vector<std::string> repositories;
  std::string file;  ///< the one that the name chooses, if any
};

/// Throws for what is neither a short name nor shaped like a repository.
Source find_source(const std::string& model);

bool is_onnx(const std::string& path);
/// As "onnx/model_fp16.onnx" is of "model.onnx".
bool is_variant_of_usual(const std::filesystem::path& path);

/// The chosen file or the main networks, with the configuration, vocabularies and external weights
/// beside them and any voices, but no other variants or formats of the model.
std::vector<RemoteFile> select_files(const std::vector<RemoteFile>& listing, const Source& source);

}  // namespace shoal::hub
