#pragma once

// Changes to a speech model's graph that let its tokens be padded. Each leaves a graph that it does
// not know as it is, and returns no name.

#include <string>
#include <string_view>

#include "onnx/proto/proto.h"

namespace shoal::speech {

/// For Piper's durations. Noise that is drawn for the padded length would give each token other
/// values. So it becomes an input, whose name is returned.
std::string make_noise_an_input(onnx::GraphProto& graph);

/// Kokoro's BERT has a mask, which its export fills with ones. That becomes an input, whose name is
/// returned. The BERT gets tokens of its own, and what follows it takes only the true ones' rows.
std::string give_bert_its_own_tokens(onnx::GraphProto& graph);

/// The BERT's other new inputs.
inline constexpr std::string_view bert_tokens = "padded_bert_tokens";
inline constexpr std::string_view true_places = "true_token_places";

}  // namespace shoal::speech
