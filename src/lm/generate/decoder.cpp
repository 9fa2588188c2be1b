#include "lm/generate/decoder.h"

#include <algorithm>
#include <bit>

#include "graph/precision.h"
#include "graph/trace.h"
#include "ops/layers/paged_cache.h"
#include "runtime/parallel.h"

namespace shoal::gpt {
namespace {

/// The inputs of a step, which the layers' caches follow. Only a prompt has `pages`, and `seen`,
/// whose length is that of the sequence so far.
enum Input : std::uint8_t { embedded, places, angles, pages, seen };

/// Or each new length of prompt would copy the whole cache, and hold it twice.
void consume_inputs() {
  if (Trace::current() != nullptr) Trace::current()->consumes_inputs = true;
}

/// Runs a step, and gives what follows the caches in its results.
std::optional<Array> run_step(const CompiledFunction& step, Arrays inputs, KvCache& cache) {
  const std::size_t layers = cache.layers().size();
  // Moved, so that they are updated in place.
  std::ranges::move(std::exchange(cache.layers(), {}), std::back_inserter(inputs));
  cache.layers() = step(std::move(inputs));
  if (cache.layers().size() == layers) return std::nullopt;
  Array logits = cache.layers().back();
  cache.layers().pop_back();
  return logits;
}

}  // namespace

Decoder::Decoder(const StoredModel& model, Precision precision)
    : model_(model),
      precision_(precision),
      heads_{.heads = architecture_.heads,
             .kv_heads = architecture_.kv_heads,
             .features = architecture_.head_size,
             .normed = architecture_.head_norm != HeadNorm::none,
             .rotary = !architecture_.learns_positions(),
             .epsilon = architecture_.epsilon},
      network_(architecture_, vectors_, 0,
               [this](const std::string& name, const Array& x) {
                 return matrices_.at(name).multiply(x);
               }),
      read_part_(std::bind_front(&Decoder::trace_prompt, this, false), false),
      read_last_part_(std::bind_front(&Decoder::trace_prompt, this, true), false),
      read_tokens_(std::bind_front(&Decoder::trace_tokens, this), false) {
  const auto add_matrix = [&](const std::string& name, bool is_table) {
    matrices_.try_emplace(name, model.weights.at(name + ".weight"), is_table, precision);
  };
  add_matrix(head_name(architecture_), true);
  for (const auto& [name, shape] : layer_matrices(architecture_)) add_matrix(name, false);
  for (const auto& [name, weight] : model.weights) {
    if (weight.pieces.front().shape.size() == 1) vectors_.emplace(name, constant(weight.values()));
  }
}

bool Decoder::may_narrow() const {
  if (precision_ == Precision::f32) return false;
  if (!Backend::of(current_device()).is_host() && !can_round_activations()) return false;
  if (precision_ != Precision::automatic) return true;
  const Encoding& stored = model_.weights.at("h.0.attn.c_attn.weight").pieces.front().encoding;
  return stored.blocks || (stored.dtype != DType::f32 && resolved(precision_) == Precision::f16);
}

std::unique_ptr<KvCache> Decoder::new_cache(DType dtype) const {
  // A matrix is in memory twice while it is packed, so the largest goes before the others.
  eval({matrices_.at(head_name(architecture_))
            .multiply(Array(std::vector<float>(architecture_.width), {1, architecture_.width}))});
  // On a GPU, growing costs as much as reading a long prompt.
  const Backend& device = Backend::of(current_device());
  const std::int64_t fitting = device.info().max_array_bytes / (16 * architecture_.kv_width());
  const std::int64_t least =
      device.is_host() ? 0 : std::min<std::int64_t>(architecture_.context, fitting);
  return std::make_unique<KvCache>(heads_, architecture_.layers, dtype, least);
}

Array Decoder::logits(std::span<const Token> tokens) const {
  return network_.logits(embed(tokens, positions_from(0, std::ssize(tokens))), std::ssize(tokens));
}

std::optional<Array> Decoder::read_prompt(KvCache& cache, Sequence& sequence,
                                          std::int64_t count) const {
  const std::vector<std::int32_t> positions = positions_from(sequence.cached, count);
  const auto tokens = std::span(sequence.tokens).subspan(sequence.cached, count);
  sequence.cached += count;
  std::vector<std::int32_t> slots(count);
  std::ranges::transform(positions, slots.begin(), std::bind_front(&Sequence::slot, &sequence));
  std::vector<std::int32_t> own_pages(ceil_div(sequence.cached, CachedHeads::page_slots));
  for (std::size_t at = 0; at < own_pages.size(); ++at) own_pages[at] = *sequence.pages[at];
  return run_step(sequence.unread() == 0 ? read_last_part_ : read_part_,
                  {embed(tokens, positions), Array(slots, {count, 1}),
                   rope_angles(architecture_.rope, positions),
                   Array(own_pages, {std::ssize(own_pages)}), zeros({sequence.cached})},
                  cache);
}

Array Decoder::read_tokens(KvCache& cache, std::span<Sequence* const> sequences) const {
  // Each width of the table is another plan.
  std::size_t room = 8;
  for (const Sequence* sequence : sequences) {
    room = std::max(room, std::bit_ceil(sequence->pages.size()));
  }
  Tokens tokens;
  std::vector<std::int32_t> positions;
  std::vector<std::int32_t> table;
  for (Sequence* sequence : sequences) {
    const auto position = static_cast<std::int32_t>(sequence->cached++);
    tokens.push_back(sequence->tokens[position]);
    positions.push_back(position);
    table.insert(table.end(), {sequence->slot(position), position});
    for (const auto& page : sequence->pages) table.push_back(*page);
    table.resize(tokens.size() * (CachedHeads::first_page + room));
  }
  const std::int64_t rows = std::ssize(tokens);
  return run_step(read_tokens_,
                  {embed(tokens, positions), Array(table, {rows, std::ssize(table) / rows}),
                   rope_angles(architecture_.rope, positions)},
                  cache)
      .value();
}

/// On the host, from the file: a table that also scores is in memory only as its kernel packs it.
Array Decoder::embed(std::span<const Token> tokens, std::span<const std::int32_t> positions) const {
  const auto look_up = [width = architecture_.width](const StoredWeight& table, auto rows) {
    std::vector<float> values(rows.size() * width);
    parallel_ranges(std::ssize(rows), 16, [&](std::int64_t from, std::int64_t to) {
      for (std::int64_t at = from; at < to; ++at) {
        table.pieces.front().read_floats(rows[at], std::span(values).subspan(at * width, width));
      }
    });
    return values;
  };
  std::vector<float> rows = look_up(model_.weights.at("wte.weight"), tokens);
  if (architecture_.learns_positions()) {
    std::ranges::transform(rows, look_up(model_.weights.at("wpe.weight"), positions), rows.begin(),
                           std::plus());
  }
  return {rows, {std::ssize(tokens), architecture_.width}};
}

Arrays Decoder::trace_prompt(bool scores, const Arrays& inputs) const {
  consume_inputs();
  Arrays results;
  const Array x = network_.transform(inputs[embedded], [&](int layer, const Array& projected) {
    const Array& cache = results.emplace_back(
        write_cache(inputs[seen + 1 + layer], {heads_, projected, inputs[places], inputs[angles]},
                    network_.head_norm_weight(layer, "k_norm")));
    const auto [key, value] = read_cache(cache, heads_, inputs[pages], inputs[seen].size());
    const Array query = network_.split(layer, projected, inputs[angles]).query;
    // After the last layer's keys and values, only the last token matters.
    const bool is_last = layer == architecture_.layers - 1;
    return network_.attend({is_last ? slice(query, 2, -1, {}) : query, key, value});
  });
  if (scores) results.push_back(network_.score(x));
  return results;
}

Arrays Decoder::trace_tokens(const Arrays& inputs) const {
  consume_inputs();
  // So few rows wait for their weights, and gain nothing from being rounded.
  const bool are_few =
      inputs[embedded].shape(0) <= Backend::of(current_device()).capabilities().normed_rows;
  const PrecisionScope scope(are_few ? Narrowing{} : Narrowing::current());
  Arrays results;
  const auto attend = [&](int layer, const Array& projected) {
    auto [cache, result] = attend_to_cache(
        inputs[angles + 1 + layer], {heads_, projected, inputs[places], inputs[angles]},
        network_.head_norm_weight(layer, "k_norm"), network_.head_norm_weight(layer, "q_norm"),
        architecture_.window);
    results.push_back(std::move(cache));
    return result;
  };
  const auto multiply = [&](const Array& x, const RmsNorm& norm, const std::string& name,
                            const std::string& gate) {
    return matrices_.at(name).multiply_normed(x, norm,
                                              gate.empty() ? nullptr : &matrices_.at(gate));
  };
  const Array x = network_.transform(inputs[embedded], attend, multiply);
  results.push_back(network_.score(x));
  return results;
}

}  // namespace shoal::gpt
