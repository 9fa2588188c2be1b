#include "lm/generate/batcher.h"

#include <algorithm>

#include "base/fork.h"
#include "graph/precision.h"

namespace shoal::gpt {
namespace {

constexpr std::size_t most_running = 32;
/// A job waits once it is so far ahead of the thread that takes its tokens.
constexpr std::size_t most_ahead = 64;

/// How many of a prompt's tokens one step reads, while the other jobs wait.
std::int64_t next_part(const Sequence& sequence) {
  const std::int64_t most = Backend::of(current_device()).is_host() ? 256 : 1024;
  // A last token alone would take other kernels, and round otherwise than after a shared prefix.
  return sequence.unread() <= most + 1 ? sequence.unread() : most;
}

}  // namespace

struct Batcher::Job {
  Sequence sequence;
  Sampler sampler;
  std::int64_t tokens_left;
  bool ignores_end;
  std::int64_t prompt_length = std::ssize(sequence.tokens);
  std::atomic<std::int64_t> reused = -1;

  // Guarded by the mutex.
  std::deque<Token> drawn = {};
  std::exception_ptr failure = nullptr;
  bool is_over = false;
};

Batcher::Batcher(const StoredModel& model, const Decoder& decoder)
    : model_(model), decoder_(decoder), narrows_(decoder.may_narrow()) {}

Batcher::~Batcher() = default;

Batcher::Request::Request(Batcher& batcher, std::span<const Token> prompt,
                          const GenerateOptions& options)
    : batcher_(batcher) {
  // If this threw inside the job's braces, GCC 12 would destroy the sequence twice.
  Sampler sampler(options, prompt);
  job_.reset(new Job{
      {{prompt.begin(), prompt.end()}}, std::move(sampler), options.tokens, options.ignore_end});
  const std::scoped_lock lock(batcher_.mutex_);
  batcher_.waiting_.push_back(job_);
}

Batcher::Request::~Request() {
  const std::scoped_lock lock(batcher_.mutex_);
  job_->is_over = true;
  batcher_.waiting_.remove(job_);
}

Token Batcher::Request::next() {
  const AtWork at_work;
  std::unique_lock lock(batcher_.mutex_);
  while (job_->drawn.empty()) {
    if (job_->failure) std::rethrow_exception(job_->failure);
    if (batcher_.has_leader_) {
      batcher_.stepped_.wait(lock);
    } else {
      batcher_.lead(lock);
    }
  }
  const Token token = job_->drawn.front();
  job_->drawn.pop_front();
  return token;
}

std::int64_t Batcher::Request::reused() const { return job_->reused; }

void Batcher::lead(std::unique_lock<std::mutex>& lock) {
  const Jobs jobs = choose_jobs();
  has_leader_ = true;
  lock.unlock();
  Tokens tokens;
  std::exception_ptr failure;
  try {
    tokens = step(jobs);
  } catch (...) {
    failure = std::current_exception();
    forget_cache();
  }
  lock.lock();
  has_leader_ = false;
  stepped_.notify_all();
  for (std::size_t at = 0; at < jobs.size(); ++at) {
    Job& job = *jobs[at];
    job.failure = failure;
    if (at < tokens.size()) job.drawn.push_back(tokens[at]);
    job.is_over |= failure || job.tokens_left == 0;
  }
}

/// A part of one prompt, or a token of each sequence that has read its prompt. They take turns.
Batcher::Jobs Batcher::choose_jobs() {
  std::erase_if(running_, [&](const std::shared_ptr<Job>& job) {
    if (!job->is_over) return false;
    if (cache_) cache_->remember(job->sequence);
    job->sequence = {};
    return true;
  });
  const auto can_run = [](const std::shared_ptr<Job>& job) {
    return job->drawn.size() < most_ahead;
  };
  for (; !waiting_.empty() && std::cmp_less(std::ranges::count_if(running_, can_run), most_running);
       waiting_.pop_front()) {
    running_.push_back(waiting_.front());
  }
  Jobs prompts;
  Jobs tokens;
  for (const std::shared_ptr<Job>& job : running_) {
    if (can_run(job)) (job->sequence.unread() > 1 ? prompts : tokens).push_back(job);
  }
  read_prompt_last_ = !prompts.empty() && (tokens.empty() || !read_prompt_last_);
  return read_prompt_last_ ? Jobs{prompts.front()} : tokens;
}

Tokens Batcher::step(const Jobs& jobs) {
  std::optional<Arrays> results;
  if (narrows_) {
    const Precision activations = can_round_activations() ? Precision::f16 : Precision::f32;
    results = unless_overflow(activations, [&] { return compute(jobs); });
  } else {
    results = compute(jobs);
  }
  if (!results) {
    notice("a model's activations are too large for f16, so it runs in f32");
    narrows_ = false;
    forget_cache();
  }
  Tokens tokens;
  if (!results || results->empty()) return tokens;
  for (const std::shared_ptr<Job>& job : jobs) {
    tokens.push_back(
        Scores::draw(results->front(), results->back(), std::ssize(tokens), job->sampler));
    append(*job, tokens.back());
  }
  return tokens;
}

/// The logits and their highest, if the step gives any.
Arrays Batcher::compute(const Jobs& jobs) {
  if (!cache_) cache_ = decoder_.new_cache(narrows_ ? DType::f16 : DType::f32);
  std::vector<Sequence*> sequences;
  std::vector<Sampler*> samplers;
  for (const std::shared_ptr<Job>& job : jobs) {
    cache_->reserve(job->sequence);
    if (job->reused < 0) job->reused = job->sequence.cached;
    sequences.push_back(&job->sequence);
    samplers.push_back(&job->sampler);
  }
  Sequence& first = *sequences.front();
  const bool is_prompt = first.unread() > 1;
  const std::optional<Array> logits = is_prompt
                                          ? decoder_.read_prompt(*cache_, first, next_part(first))
                                          : decoder_.read_tokens(*cache_, sequences);
  if (!logits) return {};
  if (is_prompt) cache_->remember(first);
  Array highest = scores_.highest(*logits, samplers);
  // Read here, they come in the same wait as the check for overflow.
  std::ignore = highest.bytes();
  return {*logits, std::move(highest)};
}

void Batcher::append(Job& job, Token token) {
  const bool ends = !job.ignores_end && std::ranges::count(model_.text.ends, token) > 0;
  job.tokens_left = ends ? 0 : job.tokens_left - 1;
  Tokens& tokens = job.sequence.tokens;
  tokens.push_back(token);
  const std::int64_t context = model_.architecture.context;
  if (std::ssize(tokens) <= context) return;
  // A chat keeps its start, where the system message is. A model that opens each text with a token
  // writes nonsense without that.
  const TextFormat& text = model_.text;
  const bool is_chat = text.chat_template && !text.chat_template->is_plain();
  const bool opens = context > 2 && !text.opening.empty() && tokens.front() == text.opening.front();
  const std::int64_t start = is_chat ? std::min(job.prompt_length, context / 2) : opens ? 1 : 0;
  tokens.erase(tokens.begin() + start, tokens.end() - ceil_div(context - start, 2));
  // What is cached depends on positions and on the dropped tokens, so it is computed anew.
  job.sequence = {std::move(tokens)};
}

/// The sequences that remain read their tokens again.
void Batcher::forget_cache() {
  for (const std::shared_ptr<Job>& job : running_)
    job->sequence = {std::move(job->sequence.tokens)};
  cache_.reset();
}

}  // namespace shoal::gpt
