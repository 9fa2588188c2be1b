#pragma once

#include <string_view>

#include "base/error_kinds.h"
#include "base/fork.h"

namespace shoal {

/// Throws the error that is being handled, with `context` before its message. It keeps its kind.
[[noreturn]] inline void rethrow_in(std::string_view context) {
  try {
    throw;
  } catch (const Unsupported& error) {
    unsupported("{}: {}", context, error.what());
  } catch (const BadIndex& error) {
    fail_as<BadIndex>("{}: {}", context, error.what());
  } catch (const OutOfMemory& error) {
    fail_as<OutOfMemory>("{}: {}", context, error.what());
  } catch (const SystemError& error) {
    throw SystemError(error.number(), fmt::format("{}: {}", context, error.what()));
  } catch (const Forked&) {
    throw;
  } catch (const GpuLost&) {
    throw;
  } catch (const MachineError& error) {
    fail_as<MachineError>("{}: {}", context, error.what());
  } catch (const Error& error) {
    fail("{}: {}", context, error.what());
  }
}

/// Runs `work`, and puts `context` before the message of any error.
template <class Work>
auto in_context(std::string_view context, const Work& work) {
  try {
    return work();
  } catch (const Error&) {
    rethrow_in(context);
  }
}

}  // namespace shoal
