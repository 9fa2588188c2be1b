// The training loop.

#include <shoal/gpt.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <numeric>

#include "base/error_kinds.h"
#include "lm/models/network.h"
#include "lm/train/footprint.h"
#include "lm/train/metrics.h"
#include "lm/train/run.h"

namespace shoal::gpt {
namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// How long steps take once they are warm.
class Pace {
 public:
  void add(double milliseconds) {
    constexpr std::size_t remembered = 200;
    // The first step plans and compiles.
    if (++count_ == 2 || recent_.size() == remembered) recent_.pop_front();
    recent_.push_back(milliseconds);
  }

  [[nodiscard]] double median() const {
    std::vector<double> times(recent_.begin(), recent_.end());
    const auto middle = times.begin() + std::ssize(times) / 2;
    std::ranges::nth_element(times, middle);
    return *middle;
  }

 private:
  std::deque<double> recent_;
  std::int64_t count_ = 0;
};

bool are_finite(const Weights& arrays) {
  return std::ranges::all_of(arrays, [](const auto& named) {
    return std::ranges::all_of(named.second.template values<float>(),
                               [](float value) { return std::isfinite(value); });
  });
}

class Training {
 public:
  Training(Run run, Precision precision)
      : run_(std::move(run)),
        recipe_(run_.checkpoint.training->recipe),
        frozen_(as_constants(std::move(run_.frozen))),
        trainer_(std::bind_front(&Training::loss, this, recipe_.dropout), std::move(run_.state),
                 nn::AdamW{.beta2 = 0.99, .weight_decay = recipe_.weight_decay}, /*clip=*/1.0,
                 precision),
        validate_batch_(compile(std::bind_front(&Training::trace_validation, this))),
        metrics_(run_.folder, trainer_.state().steps) {
    progress_.parameters = count_parameters(run_.checkpoint.trained_shapes());
    progress_.train_tokens = run_.data.train_tokens();
    progress_.val_tokens = run_.data.val_tokens();
    progress_.step = trainer_.state().steps;
    progress_.best_val_loss = run_.checkpoint.training->best_val_loss;
    progress_.best_step = run_.checkpoint.training->best_step;
    // A batch costs about a third as much without its gradient.
    const double between = 1.0 * recipe_.eval_every * recipe_.accumulate;
    if (const std::int64_t count = run_.data.validation_batches(); count > 3 * between + 100) {
      notice(
          fmt::format("validating takes {} batches, and so longer than training; hold out a "
                      "smaller share, or validate less often",
                      count));
    }
  }

  Progress run(const std::function<bool(const Progress&)>& on_progress) {
    const auto goes_on = [&] { return !on_progress || on_progress(progress_); };
    for (bool going = goes_on(); going && progress_.step < recipe_.steps;) {
      advance();
      if (is_due(recipe_.save_every) || progress_.best_step == progress_.step) save();
      going = goes_on();
    }
    if (progress_.step > run_.checkpoint.training->step) save();
    metrics_.draw();
    return progress_;
  }

 private:
  [[nodiscard]] Array loss(double dropout, Weights weights, const Arrays& batch) const {
    weights.insert(frozen_.begin(), frozen_.end());
    return Network(run_.checkpoint.architecture, weights, dropout).loss(batch);
  }

  [[nodiscard]] bool is_due(int interval) const {
    return progress_.step % interval == 0 || progress_.step == recipe_.steps;
  }

  /// One step, and the validation after it if that is due.
  void advance() try {
    const nn::Schedule schedule{.peak = recipe_.learning_rate,
                                .last = recipe_.learning_rate / 10,
                                .warm_up = std::min(100, recipe_.steps / 10),
                                .steps = recipe_.steps};
    Measurement row{.step = progress_.step + 1, .learning_rate = schedule(progress_.step)};
    const auto start = Clock::now();
    std::mt19937_64 random = seed_step(recipe_.seed, row.step);
    std::vector<Arrays> batches(recipe_.accumulate);
    for (Arrays& batch : batches) batch = run_.data.draw_batch(random);
    row.loss = trainer_.step(batches, row.learning_rate).item<double>();
    row.step_ms = milliseconds_since(start);
    progress_.step = row.step;
    if (!std::isfinite(row.loss)) fail_diverged("the loss");
    if (is_due(recipe_.eval_every)) row.val_loss = validate();
    record(row);
  } catch (const OutOfMemory& error) {
    fail_too_large(error.what());
  }

  /// The inputs are the weights in the order of their names, then a batch.
  [[nodiscard]] Arrays trace_validation(const Arrays& inputs) const {
    Weights weights = trainer_.state().weights;
    auto input = inputs.begin();
    for (auto& [name, weight] : weights) weight = *input++;
    return {loss(0, std::move(weights), {input, inputs.end()})};
  }

  double validate() {
    const auto start = Clock::now();
    double total = 0;
    double targets = 0;
    for (std::int64_t index = 0; index < run_.data.validation_batches(); ++index) {
      Arrays inputs;
      for (const auto& [name, weight] : trainer_.state().weights) inputs.push_back(weight);
      std::ranges::copy(run_.data.validation_batch(index), std::back_inserter(inputs));
      const auto mask = inputs.back().values<float>();
      const double counted = std::accumulate(mask.begin(), mask.end(), 0.0);
      total += counted * validate_batch_(inputs).front().item<double>();
      targets += counted;
    }
    if (!std::isfinite(total)) fail_diverged("the validation loss");
    validation_ms_ = milliseconds_since(start);
    return total / targets;
  }

  void record(const Measurement& row) {
    metrics_.add(row);
    pace_.add(row.step_ms);
    progress_.loss = row.loss;
    progress_.val_loss = row.val_loss;
    if (row.val_loss && *row.val_loss < progress_.best_val_loss.value_or(INFINITY)) {
      progress_.best_val_loss = row.val_loss;
      progress_.best_step = row.step;
    }
    const double step_ms = pace_.median();
    progress_.step_ms = step_ms;
    progress_.tokens_per_second =
        1e3 * recipe_.accumulate * recipe_.batch * recipe_.block / step_ms;
    progress_.seconds_left =
        (recipe_.steps - row.step) * (step_ms + validation_ms_ / recipe_.eval_every) / 1e3;
  }

  void save() {
    const nn::Trainer::State& state = trainer_.state();
    // A step whose loss was finite may still have spoilt them.
    if (!are_finite(state.weights) || !are_finite(state.moments)) fail_diverged("the weights");
    Checkpoint next = run_.checkpoint;
    TrainingState& training = *next.training;
    const auto store = [&](const char* kind, const Weights& arrays) {
      return store_arrays(run_.folder, fmt::format("{}-{:06}", kind, state.steps), arrays);
    };
    training.step = state.steps;
    training.best_val_loss = progress_.best_val_loss;
    training.best_step = progress_.best_step;
    training.weights = store("weights", state.weights);
    training.optimizer = store("optimizer", state.moments);
    if (!training.best_val_loss || training.best_step == training.step) {
      next.weights = training.weights;
    }
    commit_checkpoint(run_.folder, next, run_.checkpoint);
    run_.checkpoint = std::move(next);
    metrics_.draw();
  }

  [[noreturn]] void fail_diverged(std::string_view what) const {
    const std::int64_t saved = run_.checkpoint.training->step;
    fail("{} turned NaN or infinite at step {}; try a lower learning rate than {:g}. {}", what,
         progress_.step, recipe_.learning_rate,
         saved > 0 ? fmt::format("The checkpoint of step {} is kept.", saved)
                   : "No step had been saved.");
  }

  Run run_;
  Recipe recipe_;
  Weights frozen_;
  nn::Trainer trainer_;
  ArrayFunction validate_batch_;
  Metrics metrics_;
  Pace pace_;
  double validation_ms_ = 0;
  Progress progress_;
};

}  // namespace

Progress train(const std::vector<std::filesystem::path>& files, const std::filesystem::path& folder,
               const Recipe& recipe, bool resume,
               const std::function<bool(const Progress&)>& on_progress, Precision precision) {
  return Training(open_run(files, folder, recipe, resume), precision).run(on_progress);
}

}  // namespace shoal::gpt
