#pragma once

// How the worker calls a module. It makes one call at a time, each with one object of arguments.

#include <any>
#include <map>

#include "values.h"

namespace shoal::web {

using Handler = val (*)(const val& request);

/// Each module defines this: its calls, by name.
std::map<std::string, Handler> module_calls();

/// What the page holds, by the numbers that it chose.
std::map<int, std::any>& objects();

template <class T>
T& object(const val& id) {
  const auto found = objects().find(id.as<int>());
  if (found == objects().end()) fail("it has been released");
  return std::any_cast<T&>(found->second);
}

/// Sends an event to the caller, and lets the page's messages in. Returns whether to go on.
bool report(const val& event);

/// What an asynchronous service gives, which answers a failure with a ShoalError, thrown here.
val await_or_throw(const val& promise);

}  // namespace shoal::web
