#include "program.h"

namespace shoal::web {

Array Arguments::array(const val& value) const {
  if (value.isTrue() || value.isFalse()) return value.isTrue();
  if (value.isNumber()) {
    // As in Python, a whole number leaves an array of integers as it is.
    const bool is_whole = val::global("Number").call<bool>("isSafeInteger", value);
    const auto number = value.as<double>();
    return is_whole ? Array(static_cast<std::int64_t>(number)) : Array(number);
  }
  if (is_absent(value) || value["step"].isUndefined()) refuse(value, "an array or a number");
  return results_.at(value["step"].as<std::size_t>()).at(value["output"].as<std::size_t>());
}

Arrays Arguments::arrays(const val& list) const {
  if (!list.isArray()) refuse(list, "a list of arrays");
  Arrays all;
  for (const val& item : list) all.push_back(array(item));
  return all;
}

Arrays run_program(const val& program, Arrays inputs) {
  std::vector<Arrays> results = {std::move(inputs)};
  for (const val& step : program["steps"]) {
    const auto name = step["name"].as<std::string>();
    try {
      results.push_back(functions().at(name)({step["args"], results}));
    } catch (const Error& error) {
      if (!std::string_view(error.what()).starts_with("expected ")) throw;
      fail("{}: {}", name, error.what());
    }
  }
  return Arguments(val::undefined(), results).arrays(program["outputs"]);
}

}  // namespace shoal::web
