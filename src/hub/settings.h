#pragma once

// The environment variables of Hugging Face's own clients, read as those read them.

#include <filesystem>
#include <string>

namespace shoal::hub {

/// Where Shoal keeps its models.
std::filesystem::path cache_folder();
/// Where Hugging Face's client keeps its own.
std::filesystem::path client_cache_folder();

/// Whether HF_HUB_OFFLINE forbids requests.
bool is_offline();

std::string read_endpoint();
/// Empty if there is none.
std::string read_token();
long read_stall_seconds();

}  // namespace shoal::hub
