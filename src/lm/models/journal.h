#pragma once

// What a save that is under way has written, or is about to remove. If the save is killed, this
// tells its files from the user's, which may have any name.

#include "lm/models/checkpoint.h"

namespace shoal::gpt {

/// Call it before the file appears, or before the checkpoint stops naming it.
void add_to_journal(const std::filesystem::path& folder, const StoredFile& file);
std::vector<StoredFile> read_journal(const std::filesystem::path& folder);
void remove_journal(const std::filesystem::path& folder);

}  // namespace shoal::gpt
