// Damaged models, loaded and run. SHOAL_FUZZ_ONNX names a folder of ONNX's node tests to start
// from.

#include <gtest/gtest.h>
#include <shoal/device.h>
#include <shoal/error.h>

#include <map>

#include "onnx_fuzz_seeds.h"
#include "onnx_mutator.h"
#include "platform/os.h"

namespace shoal::test {
namespace {

std::vector<std::string> seeds() {
  const auto folder = environment("SHOAL_FUZZ_ONNX");
  if (!folder) return node_model::built_in_models();
  const DeviceScope cpu(Device::open("cpu"));
  std::vector<std::string> models = node_model::node_test_models(*folder);
  std::erase_if(models, [](const std::string& model) {
    try {
      run_model(model, 0);
      return false;
    } catch (const Error&) {
      return true;
    }
  });
  return models;
}

TEST(OnnxDamage, TheBuiltInModelsRunUndamaged) {
  const DeviceScope cpu(Device::open("cpu"));
  for (const std::string& model : node_model::built_in_models()) {
    EXPECT_NO_THROW(run_model(model, 0)) << first_operator(model);
    EXPECT_NO_THROW(run_model(model, ~0ULL)) << first_operator(model);
  }
}

TEST(OnnxDamage, ChangedBytesGiveAResultOrAnError) {
  const std::vector<std::string> models = seeds();
  Trials trials;
  for (const std::string& model : models) {
    Random random(model.size());
    for (int round = 0; round < rounds(30); ++round) {
      const std::string damaged = edited(model, random);
      trials.run(damaged, [&](const auto&) { run_model(damaged, 0); });
    }
  }
  trials.expect_both_outcomes();
}

TEST(OnnxDamage, ChangedStructureGivesAResultOrAnError) {
  std::map<std::string, std::vector<std::string>> families;
  for (const std::string& model : seeds()) families[first_operator(model)].push_back(model);
  Trials trials;
  for (const auto& [name, models] : families) {
    SCOPED_TRACE(name);
    Random random(models[0].size());
    for (int round = 0; round < rounds(100); ++round) {
      const std::string& relative = any_of(models, random);
      const std::string damaged = mutated_model(any_of(models, random), relative, random);
      const std::uint64_t as_inputs = round % 3 == 0 ? 0 : round % 3 == 1 ? ~0ULL : random();
      trials.run(damaged, [&](const auto&) { run_model(damaged, as_inputs); });
    }
  }
  trials.expect_both_outcomes();
}

}  // namespace
}  // namespace shoal::test
