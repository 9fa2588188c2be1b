#pragma once

#include <filesystem>
#include <string>

namespace shoal::cli {

/// The folder of the language model that the user named, downloaded if need be.
std::filesystem::path language_model_folder(const std::string& model);

}  // namespace shoal::cli
