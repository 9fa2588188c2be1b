#include "lm/train/footprint.h"

#include <shoal/device.h>

#include <algorithm>

#include "base/error.h"
#include "platform/os.h"

namespace shoal::gpt {

void fail_too_large(std::string_view cause) {
  fail(
      "the model is too large for {}: {}\nLower the batch (and accumulate more of them in a step), "
      "the block or the model's sizes, or use LoRA.",
      current_device().info().id, cause);
}

void require_room(const Checkpoint& run) {
  const Architecture& model = run.architecture;
  const Recipe& recipe = run.training.value().recipe;
  const DeviceInfo& device = current_device().info();
  const auto gigabytes = [](double floats) { return floats * sizeof(float) / 1e9; };
  const double tokens = 1.0 * recipe.batch * recipe.block;

  // A frozen matrix is cut into pieces if need be, but one that is trained is not.
  const double rows = recipe.lora > 0 ? tokens : std::max<double>(tokens, model.width);
  const double largest = rows * std::max(model.mlp_width, model.vocabulary);
  if (largest * sizeof(float) > static_cast<double>(device.max_array_bytes)) {
    fail_too_large(
        fmt::format("it needs an array of {:.2f} GB, and the device's limit is {:.2f} GB",
                    gigabytes(largest), device.max_array_bytes / 1e9));
  }

  // Saving brings the weights and two moments to the host. A step holds those, their successors,
  // the gradients and the activations. Fine-tuning DistilGPT2 peaks at 9 times its weights.
  const auto trained = static_cast<double>(count_parameters(run.trained_shapes()));
  double floats = 3 * trained;
  if (recipe.lora > 0) floats += static_cast<double>(count_parameters(weight_shapes(model)));
  if (device.driver.empty() || device.software) {
    const double wide = (model.activation == Activation::swiglu ? 2.0 : 1.0) * model.mlp_width;
    floats += 5 * trained +
              tokens * (model.layers * (12.0 * model.width + wide) + 2.0 * model.vocabulary);
  }
  if (const auto memory = static_cast<double>(usable_memory_bytes());
      floats * sizeof(float) > memory) {
    fail_too_large(fmt::format("it needs about {:.1f} GB of memory, and there are {:.1f} GB",
                               gigabytes(floats), memory / 1e9));
  }
}

}  // namespace shoal::gpt
