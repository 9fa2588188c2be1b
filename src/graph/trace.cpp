#include "graph/trace.h"

namespace shoal {
namespace {

struct ThreadState {
  Trace* trace = nullptr;
  std::uint64_t seed = 0;
  std::uint64_t draw = 0;
};

ThreadState& state() {
  thread_local ThreadState state;
  return state;
}

Array key_of(std::uint64_t seed, std::uint64_t draw) {
  std::vector<std::uint32_t> words;
  for (const std::uint64_t word : {seed, seed >> 32U, draw, draw >> 32U}) {
    words.push_back(static_cast<std::uint32_t>(word));
  }
  return {words, {4}};
}

}  // namespace

Trace::Trace(bool sizes_vary) : sizes_vary(sizes_vary) { state().trace = this; }
Trace::~Trace() { state().trace = nullptr; }
Trace* Trace::current() { return state().trace; }

bool tracing_varied_sizes() { return state().trace != nullptr && state().trace->sizes_vary; }

void note_read(const Node& node) {
  Trace* const trace = state().trace;
  if (!node.traced || trace == nullptr) return;
  trace->replayable = false;
  ++trace->reads;
}

RandomPlace random_place() { return {state().seed, state().draw}; }

void rewind_to(RandomPlace place) {
  state().seed = place.seed;
  state().draw = place.draw;
}

void seed_stream(std::uint64_t seed) {
  state().seed = seed;
  state().draw = 0;
  if (Trace* const trace = state().trace) {
    trace->replayable = false;
    trace->random_key.reset();
    trace->draws = 0;
  }
}

Array reserve_draws(std::uint32_t draws) {
  state().draw += draws;
  return key_of(state().seed, state().draw - draws);
}

Draw next_draw() {
  Trace* const trace = state().trace;
  Array key = reserve_draws(1);
  if (trace == nullptr) return {std::move(key)};
  if (!trace->random_key) Node::of(trace->random_key.emplace(std::move(key))).traced = true;
  return {*trace->random_key, trace->draws++};
}

Draw fixed_draw(std::uint64_t seed) { return {key_of(seed, 0)}; }

}  // namespace shoal
