#pragma once

#include <emscripten/val.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace shoal {

using emscripten::val;

/// A service of the worker that runs this module: see js/src/worker/host.ts. Only the module's
/// first thread may use it. `val::await` suspends that thread until a promise settles.
inline val host(const char* service) { return val::module_property("host")[service]; }

/// A Uint8Array over the module's own memory. It is valid until the next allocation.
inline val view_of(std::span<const std::byte> bytes) {
  return val(emscripten::typed_memory_view(bytes.size(),
                                           reinterpret_cast<const std::uint8_t*>(bytes.data())));
}

}  // namespace shoal
