#pragma once

// Decodes the requests of several threads in one batch. It has no thread of its own: a caller that
// is waiting for a token takes a step for all of them, unless another is doing so.

#include <condition_variable>
#include <list>
#include <mutex>

#include "lm/generate/decoder.h"
#include "lm/generate/scores.h"

namespace shoal::gpt {

/// For one device, which must be the current one of each thread that asks for tokens.
class Batcher {
  struct Job;

 public:
  /// Holds on to both.
  Batcher(const StoredModel& model, const Decoder& decoder);
  ~Batcher();
  Batcher(const Batcher&) = delete;
  Batcher& operator=(const Batcher&) = delete;

  /// One thread's generation, which ends with this object.
  class Request {
   public:
    Request(Batcher& batcher, std::span<const Token> prompt, const GenerateOptions& options);
    ~Request();
    Request(const Request&) = delete;
    Request& operator=(const Request&) = delete;

    /// There is none after an end token, unless those are ignored, or after `options.tokens`.
    Token next();
    /// How much of the prompt was in the cache already. It is known after the first token.
    [[nodiscard]] std::int64_t reused() const;

   private:
    Batcher& batcher_;
    std::shared_ptr<Job> job_;
  };

 private:
  using Jobs = std::vector<std::shared_ptr<Job>>;

  void lead(std::unique_lock<std::mutex>& lock);
  Jobs choose_jobs();
  /// Gives each job's next token, or none if it only read a part of a prompt.
  Tokens step(const Jobs& jobs);
  Arrays compute(const Jobs& jobs);
  void append(Job& job, Token token);
  void forget_cache();

  const StoredModel& model_;
  const Decoder& decoder_;
  Scores scores_;

  // Only the leader uses these, and the jobs' sequences and samplers.
  std::unique_ptr<KvCache> cache_;
  Jobs running_;
  bool narrows_;
  bool read_prompt_last_ = false;

  std::mutex mutex_;
  std::condition_variable stepped_;
  bool has_leader_ = false;
  std::list<std::shared_ptr<Job>> waiting_;
};

}  // namespace shoal::gpt
