#pragma once

// A training run: its data, its weights and its folder.

#include <shoal/nn.h>

#include "lm/models/checkpoint.h"
#include "lm/train/dataset.h"
#include "platform/os.h"

namespace shoal::gpt {

struct Run {
  std::filesystem::path folder;
  FileLock lock;
  /// As it was last committed.
  Checkpoint checkpoint;
  Dataset data;
  /// With LoRA, the weights that the adapters add to.
  Weights frozen;
  /// Where training starts.
  nn::Trainer::State state;
};

/// Reads the run that `folder` holds, or begins one there. Until all is known to be well, nothing
/// in the folder changes.
Run open_run(const std::vector<std::filesystem::path>& files, const std::filesystem::path& folder,
             const Recipe& recipe, bool resume);

/// The random numbers of one step; step 0 draws the weights. It also seeds the arrays' stream.
std::mt19937_64 seed_step(std::uint64_t seed, std::int64_t step);

}  // namespace shoal::gpt
