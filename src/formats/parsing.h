#pragma once

#include <new>
#include <string_view>

#include "base/error_kinds.h"

namespace shoal {

/// Runs `parse`, and says of any fault that it finds that the file `name` is damaged, or not
/// `kind`.
template <class Parse>
auto parsing(std::string_view name, std::string_view kind, const Parse& parse) {
  try {
    return parse();
  } catch (const Unsupported& error) {
    unsupported("cannot read {}: {}", name, error.what());
  } catch (const MachineError&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    fail("{} is damaged, or not {}: {}", name, kind, error.what());
  }
}

}  // namespace shoal
