#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace shoal::test::node_model {

/// Small valid models, whose inputs are all initialisers.
std::vector<std::string> built_in_models();

/// The same from a folder of ONNX's node tests, without the large ones.
std::vector<std::string> node_test_models(const std::filesystem::path& folder);

}  // namespace shoal::test::node_model
