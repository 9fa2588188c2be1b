#include "base/error.h"

#include <mutex>
#include <set>
#include <string>

#include "base/fork.h"

namespace shoal {

void notice(std::string_view message) {
  static ForkAware<std::mutex> mutex;
  static std::set<std::string> given;
  const std::scoped_lock lock(mutex);
  if (given.emplace(message).second) fmt::print(stderr, "shoal: {}\n", message);
}

}  // namespace shoal
