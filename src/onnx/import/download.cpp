#include "onnx/import/download.h"

#include "base/context.h"
#include "hub/catalog.h"
#include "onnx/import/functions.h"
#include "onnx/import/importer.h"
#include "onnx/proto/outline.h"

namespace shoal::onnx {

void check_download(const hub::Offers& files) {
  for (const hub::Offer& file : files) {
    if (!file.read || !hub::is_onnx(file.path)) continue;
    try {
      const std::string skeleton = read_skeleton(file.size, file.read);
      ModelProto model = parse_model(skeleton);
      inline_functions(model);
      require_operators(model.graph, model.opset);
    } catch (const Unsupported&) {
      rethrow_in(file.name);
    } catch (const hub::Unavailable&) {
      throw;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
      // Part of a file proves no damage. Loading judges the whole.
    }
  }
}

}  // namespace shoal::onnx
