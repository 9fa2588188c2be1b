#pragma once

#include <memory>

#include "backend/gpu/timer.h"
#include "backend/gpu/transfers.h"
#include "runtime/storage.h"

namespace shoal::gpu {

/// What one thread keeps to itself on one GPU: the errors that its kernels may have met, and the
/// row of the profile that they count towards.
class Stream {
 public:
  /// The calling thread's stream on the GPU that `transfers` serves.
  static Stream& on(Transfers& transfers);

  /// The word that the kernel being recorded sets for a bad index. `create` makes one that is zero.
  Memory index_flag(const std::function<Memory()>& create);
  /// The error that such a kernel's results carry, once it has been recorded.
  SharedError take_error();
  /// Throws if one of this thread's kernels has met a bad index that no read has reported.
  void raise_unreported();

  /// The word that the kernel being recorded sets if an activation is too large for f16.
  Memory overflow_flag(const std::function<Memory()>& create);
  /// Throws `Overflow` if one has since the last call.
  void check_overflow();
  /// `Transfers::download`, and that check in the same wait.
  void download(const Memory& source, std::span<std::byte> host);

  Timer::Row row;

 private:
  struct Flag;
  class BadIndexError;

  void raise_overflow_if(std::uint32_t flag);

  Transfers* transfers_ = nullptr;
  /// The results that depend on it keep it alive.
  std::weak_ptr<Flag> flag_;
  std::shared_ptr<Flag> recording_;
  /// It stays the same buffer, so that kernels keep their bindings.
  Memory overflow_;
  bool may_have_overflowed_ = false;
};

}  // namespace shoal::gpu
