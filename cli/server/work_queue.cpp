#include "server/work_queue.h"

#include <utility>

#include "platform/os.h"

namespace shoal::cli::server {

void Channel::send(std::string bytes) {
  const std::scoped_lock lock(mutex_);
  if (abandoned_) throw ClientLeft();
  if (!bytes.empty()) pieces_.push_back(std::move(bytes));
  changed_.notify_one();
}

WorkQueue::WorkQueue(int max_waiting, int threads) : max_load_(max_waiting + threads) {
  while (std::ssize(threads_) < threads) {
    threads_.emplace_back(
        [this, device = current_device()](const std::stop_token& stop) { work(stop, device); });
  }
}

void WorkQueue::work(const std::stop_token& stop, Device device) {
  shield_from_interrupts();  // espeak-ng and Poppler must outlive the signal that starts a drain
  const DeviceScope scope(device);
  while (true) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop, [&] { return !waiting_.empty(); })) return;
    const std::shared_ptr<Channel> channel = waiting_.front().lock();
    waiting_.pop_front();
    lock.unlock();
    if (!channel) continue;

    std::exception_ptr failure;
    try {
      std::exchange(channel->job_, nullptr)(*channel);
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock ending(channel->mutex_);
    channel->failure_ = std::move(failure);
    channel->ended_ = true;
    channel->changed_.notify_one();
  }
}

Ticket::Ticket(WorkQueue& queue) : queue_(queue) {
  const std::scoped_lock lock(queue.mutex_);
  if (queue.load_ >= queue.max_load_) {
    throw HttpError(429, "queue_full", "the server is busy and its queue is full; try again soon");
  }
  ++queue.load_;
  channel_ = {new Channel, [&queue](const Channel* channel) {
                delete channel;
                --queue.load_;
              }};
}

Ticket::~Ticket() {
  const std::scoped_lock lock(channel_->mutex_);
  channel_->abandoned_ = true;
}

void Ticket::start(std::function<void(Channel&)> job) {
  channel_->job_ = std::move(job);
  const std::scoped_lock lock(queue_.mutex_);
  std::erase_if(queue_.waiting_, [](const auto& waiting) { return waiting.expired(); });
  queue_.waiting_.push_back(channel_);
  queue_.changed_.notify_one();
}

std::optional<std::string> Ticket::receive(const Request* client) {
  constexpr std::chrono::milliseconds watch_interval(50);
  Channel& channel = *channel_;
  std::unique_lock lock(channel.mutex_);
  const auto has_news = [&] { return channel.ended_ || !channel.pieces_.empty(); };
  while (!channel.changed_.wait_for(lock, watch_interval, has_news)) {
    if (client != nullptr) client->check_client();
  }
  if (channel.pieces_.empty()) {
    if (channel.failure_) std::rethrow_exception(channel.failure_);
    return std::nullopt;
  }
  std::string piece = std::move(channel.pieces_.front());
  channel.pieces_.pop_front();
  return piece;
}

}  // namespace shoal::cli::server
