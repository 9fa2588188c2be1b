#pragma once

#include <shoal/gpt.h>

#include <list>

#include "command.h"

namespace shoal::cli {

/// The options that make up a recipe. Those that are not given come from a preset, or from the run
/// that is resumed.
class RecipeOptions {
 public:
  void declare(Arguments& arguments);

  /// Downloads the model to start from, if there is one.
  [[nodiscard]] gpt::Recipe resolve(const std::optional<gpt::Recipe>& resumed) const;

 private:
  struct Setting {
    std::string name;
    /// Whether a model to fine-tune fixes it.
    bool shapes_the_model;
    std::function<void(gpt::Recipe&)> apply;
    bool given = false;
  };

  template <class T>
  Argument& add(Arguments& arguments, const std::string& name, T gpt::Recipe::* field,
                std::string help);

  gpt::Recipe values_;
  std::list<Setting> settings_;
  bool declaring_the_model_ = false;
  std::string preset_;
  std::string from_;
  int seed_ = 0;
  bool has_seed_ = false;
};

}  // namespace shoal::cli
