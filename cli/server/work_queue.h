#pragma once

#include <shoal/device.h>

#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "server/http.h"

namespace shoal::cli::server {

/// Carries a job's output to its connection. Sending never waits, so a client that reads slowly
/// holds up no other.
class Channel {
 public:
  /// Throws `ClientLeft`, even for no bytes.
  void send(std::string bytes);

 private:
  friend class Ticket;
  friend class WorkQueue;

  std::function<void(Channel&)> job_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> pieces_;
  std::exception_ptr failure_;
  bool ended_ = false;
  bool abandoned_ = false;
};

/// Runs jobs in the order of their arrival, on the current device. Its threads are fixed in number,
/// and so memory does not grow with the number of clients.
class WorkQueue {
 public:
  /// Up to `max_waiting` requests may wait behind those that run.
  explicit WorkQueue(int max_waiting, int threads = 1);

  /// How many requests have a ticket, or are still being worked on.
  [[nodiscard]] int load() const { return load_; }

 private:
  friend class Ticket;
  void work(const std::stop_token& stop, Device device);

  int max_load_;
  std::atomic<int> load_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::weak_ptr<Channel>> waiting_;
  std::vector<std::jthread> threads_;  // last, so that they end before what they use
};

/// A request's place in a queue. Without it, the job never starts, or stops at its next `send`.
class Ticket {
 public:
  /// Throws status 429 if the queue is full.
  explicit Ticket(WorkQueue& queue);
  ~Ticket();
  Ticket(const Ticket&) = delete;
  Ticket& operator=(const Ticket&) = delete;

  void start(std::function<void(Channel&)> job);

  /// The job's next bytes, or nothing after its last, or its exception. Watches `client` meanwhile,
  /// if there is one.
  std::optional<std::string> receive(const Request* client);

 private:
  WorkQueue& queue_;
  std::shared_ptr<Channel> channel_;
};

}  // namespace shoal::cli::server
