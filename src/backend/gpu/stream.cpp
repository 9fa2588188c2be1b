#include "backend/gpu/stream.h"

#include <map>
#include <utility>

#include "base/error_kinds.h"
#include "runtime/backend.h"
#include "runtime/watching_overflow.h"

namespace shoal::gpu {

/// Many kernels share one, so that one read clears them all.
struct Stream::Flag {
  Transfers* transfers;
  Memory word;
  /// How many kernels may have set it, and how many of those are known not to have.
  std::atomic<std::uint64_t> uses = 0;
  std::atomic<std::uint64_t> cleared = 0;
  std::atomic<bool> is_set = false;

  void raise_up_to(std::uint64_t use) {
    if (use <= cleared) return;
    const std::uint64_t recorded = uses;
    std::uint32_t value = 0;
    transfers->download(word, std::as_writable_bytes(std::span(&value, 1)));
    if (value == 0) {
      cleared = recorded;
      return;
    }
    is_set = true;
    fail_as<BadIndex>("take: an index that was computed on the GPU is out of range");
  }
};

class Stream::BadIndexError final : public DeferredError {
 public:
  explicit BadIndexError(std::shared_ptr<Flag> flag)
      : flag_(std::move(flag)), use_(++flag_->uses) {}

  void raise() const override { flag_->raise_up_to(use_); }

  [[nodiscard]] bool is_covered_by(const DeferredError* other) const override {
    const auto* later = dynamic_cast<const BadIndexError*>(other);
    return use_ <= flag_->cleared ||
           (later != nullptr && later->flag_ == flag_ && later->use_ >= use_);
  }

 private:
  std::shared_ptr<Flag> flag_;
  std::uint64_t use_;
};

Stream& Stream::on(Transfers& transfers) {
  // A static object's destructor may still compute after this thread's objects have gone.
  using Streams = std::map<Transfers*, Stream>;
  thread_local Streams* streams = nullptr;
  thread_local const std::unique_ptr<Streams*, void (*)(Streams**)> at_exit(
      &streams, [](Streams** own) { delete std::exchange(*own, nullptr); });
  if (streams == nullptr) streams = new Streams;
  Stream& stream = (*streams)[&transfers];
  stream.transfers_ = &transfers;
  return stream;
}

Memory Stream::index_flag(const std::function<Memory()>& create) {
  recording_ = flag_.lock();
  if (!recording_ || recording_->is_set)
    flag_ = recording_ = std::make_shared<Flag>(transfers_, create());
  return recording_->word;
}

SharedError Stream::take_error() {
  return recording_ ? std::make_shared<BadIndexError>(std::move(recording_)) : nullptr;
}

Memory Stream::overflow_flag(const std::function<Memory()>& create) {
  if (!overflow_) overflow_ = create();
  may_have_overflowed_ = true;
  return overflow_;
}

void Stream::check_overflow() {
  if (!std::exchange(may_have_overflowed_, false)) return;
  std::uint32_t value = 0;
  transfers_->download(overflow_, std::as_writable_bytes(std::span(&value, 1)));
  raise_overflow_if(value);
}

void Stream::download(const Memory& source, std::span<std::byte> host) {
  if (host.empty()) return check_overflow();
  const bool checks = std::exchange(may_have_overflowed_, false);
  raise_overflow_if(transfers_->download(source, host, checks ? overflow_ : nullptr));
}

void Stream::raise_overflow_if(std::uint32_t flag) {
  if (flag == 0) return;
  overflow_.reset();
  WatchingOverflow::note();
  throw Overflow();
}

void Stream::raise_unreported() {
  if (const std::shared_ptr<Flag> flag = flag_.lock(); flag && !flag->is_set)
    flag->raise_up_to(flag->uses);
}

}  // namespace shoal::gpu
