#pragma once

// Reads the cache of Hugging Face's own client, huggingface_hub, and never changes it.

#include "hub/remote.h"

namespace shoal::hub {

/// Where the client has `file` at its commit, or else the same contents. This is unverified, and
/// may not exist.
std::filesystem::path client_copy(const RemoteFile& file);

/// What the client has of the head of the main branch, as it last saw that. There are no hashes.
std::vector<RemoteFile> client_listing(const std::string& repository);

}  // namespace shoal::hub
