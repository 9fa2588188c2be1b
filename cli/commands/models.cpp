#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <shoal/hub.h>
#include "command.h"
#include "progress.h"

namespace shoal::cli {
namespace {

class List : public Command {
  void declare(Arguments& /*arguments*/) override {}

  void run(Report& report) override {
    const std::vector<hub::Listing> listings = hub::list();
    std::size_t width = 0;
    for (const hub::Listing& model : listings) width = std::max(width, model.name.size());

    Json models = Json::array();
    for (const hub::Listing& model : listings) {
      const bool cached = !model.folder.empty();
      models.push_back({{"name", model.name},
                        {"description", model.description},
                        {"cached", cached},
                        {"bytes", model.bytes},
                        {"folder", cached ? Json(model.folder.string()) : Json()}});
      if (report.wanted()) continue;
      std::string state = "not cached";
      if (cached || model.bytes > 0) state = cached ? format_bytes(model.bytes) : "partial";
      fmt::print("{:<{}}  {:>10}  {}\n", model.name, width, state, model.description);
    }
    report.set_json("models", models);
  }
};

class OnOneModel : public Command {
 protected:
  void declare(Arguments& arguments) override {
    arguments.add("MODEL", model_, "A short name, or a Hugging Face repository").required();
  }

  std::string model_;
};

class Pull : public OnOneModel {
  void run(Report& report) override {
    const std::string folder = hub::pull(model_, download_progress());
    report.set("folder", folder);
    if (!report.wanted()) fmt::print("{}\n", folder);
  }
};

class Remove : public OnOneModel {
  void run(Report& report) override {
    const std::int64_t bytes = hub::remove(model_);
    report.set("freed_bytes", bytes);
    if (!report.wanted()) fmt::print("Removed {} ({})\n", model_, format_bytes(bytes));
  }
};

const GroupRegistration group("models", "List, download and remove models");
const Registration<List> list("models list", "Show the short names and what is cached");
const Registration<Pull> pull("models pull", "Download or update a model, and print its folder");
const Registration<Remove> remove("models remove", "Delete a model from the cache");

}  // namespace
}  // namespace shoal::cli
