#include "onnx_fuzz_seeds.h"

#include <set>

#include "onnx_node_model.h"
#include "platform/files.h"

namespace shoal::test::node_model {

std::vector<std::string> built_in_models() {
  const Tensor none;
  const Tensor scalar = f32({});
  const Tensor byte = u8({});
  const Tensor row = f32({4});
  const Tensor matrix = f32({4, 4});
  const Tensor tokens = f32({1, 3, 4});
  const Tensor heads = f32({1, 2, 3, 4});
  const Tensor image = f32({1, 4, 4, 4});
  const Tensor filters = f32({4, 2, 2, 2});
  const Tensor angles = f32({8, 1});
  const Tensor ids = i32({1, 3}, {0, 1, 2});
  const Tensor places = i64({2, 2}, {0, 1, 3});
  const std::string axis = integer("axis", 1);
  const std::string two_heads = integer("num_heads", 2);
  const std::string steps = integers("strides", {2, 1}) + integers("pads", {1, 0, 1, 1});
  const std::string window = integers("kernel_shape", {2, 2}) + steps;
  const std::string spread = window + integers("dilations", {1, 2});
  const std::string grouped = spread + integer("group", 2);
  const std::string hidden = integer("hidden_size", 2) + integer("layout", 0);
  return {
      model("Add", {image, row}),
      model("AffineGrid", {f32({1, 2, 3}), list({1, 1, 3, 2})}),
      model("ArgMax", {tokens}, axis + integer("select_last_index", 1)),
      model("Attention", {heads, heads, heads, f32({3, 6}), heads, heads}, integer("is_causal", 1),
            4),
      model("AveragePool", {image}, spread + integer("ceil_mode", 1)),
      model("BatchNormalization", {image, row, row, row, row}),
      model("BitShift", {u8({4}), byte}, word("direction", "LEFT")),
      model("Cast", {row}, integer("to", 7)),
      model("CenterCropPad", {tokens, list({2, 6})}, integers("axes", {1, 2})),
      model("Col2Im", {f32({1, 4, 4}), list({3, 3}), list({2, 2})}, integers("strides", {1, 1})),
      model("Compress", {matrix, {9, {3}, {1, 0}}}, axis),
      model("Concat", {matrix, matrix}, axis),
      model("ConstantOfShape", {list({2, 3})}),
      model("Conv", {image, filters, row}, grouped),
      model("ConvInteger", {u8({1, 4, 4, 4}), u8({4, 2, 2, 2}), byte, byte}, grouped),
      model("ConvTranspose", {image, filters, row}, grouped + integers("output_padding", {1, 0})),
      model("CumSum", {matrix, count(1)}, integer("exclusive", 1)),
      model("DFT", {f32({1, 6, 2}), count(5), count(1)}, integer("inverse", 0)),
      model("DeformConv", {image, filters, f32({1, 8, 3, 3})},
            integer("group", 2) + integer("offset_group", 1)),
      model("DepthToSpace", {image}, integer("blocksize", 2)),
      model("DequantizeLinear", {u8({4, 4}), f32({4, 2})}, axis + integer("block_size", 2)),
      model("Det", {matrix}),
      model("Div", {places, count(2)}),
      model("Einsum", {tokens, matrix}, word("equation", "...ij,jk->...ik")),
      model("Expand", {row, list({2, 1, 4})}),
      model("GRU", {tokens, f32({1, 6, 4}), f32({1, 6, 2}), f32({1, 12})}, hidden, 2),
      model("Gather", {matrix, places}, axis),
      model("GatherElements", {matrix, places}, axis),
      model("GatherND", {matrix, places}, integer("batch_dims", 0)),
      model("Gemm", {matrix, matrix, row}, integer("transB", 1)),
      model("GridSample", {image, f32({1, 2, 2, 2})},
            word("mode", "cubic") + word("padding_mode", "reflection")),
      model("GroupNormalization", {image, row, row}, integer("num_groups", 2)),
      model("HannWindow", {count(8)}),
      model("If", {{9, {}, {1}}}, relay("then_branch", "", "a") + relay("else_branch", "", "a")),
      model("InstanceNormalization", {image, row, row}),
      model("LRN", {image}, integer("size", 3)),
      model("LSTM", {tokens, f32({1, 8, 4}), f32({1, 8, 2}), f32({1, 16}), i32({3}, {1})}, hidden,
            3),
      model("LayerNormalization", {matrix, row, row}, axis, 3),
      model("Loop", {count(3), none, row}, relay("body", "ijx", "jxi"), 2),
      model("MatMul", {tokens, matrix}),
      model("MaxPool", {image}, spread, 2),
      model("MaxRoiPool", {image, f32({1, 5}, {0, 0, 0, 2, 3})}, integers("pooled_shape", {2, 2})),
      model("MaxUnpool", {f32({1, 1, 2, 2}), i64({1, 1, 2, 2}, {0, 1, 2, 3})}, window),
      model("MelWeightMatrix", {count(4), count(16), count(8192), f32({}, {0}), f32({}, {4096})}),
      model("Mod", {places, count(2)}),
      model("Multinomial", {matrix}, integer("sample_size", 3)),
      model("NonMaxSuppression", {tokens, f32({1, 2, 3}), list({2}), f32({1}), f32({1})}),
      model("OneHot", {places, count(4), f32({2})}, axis),
      model("Pad", {matrix, list({1, 2}), none, list({1})}, word("mode", "reflect")),
      model("Pow", {places, count(2)}),
      model("RandomNormal", {}, integers("shape", {2, 3})),
      model("Range", {count(1), count(9), count(2)}),
      model("ReduceMean", {tokens, list({0, 2})}, integer("keepdims", 0)),
      model("Reshape", {tokens, list({0, -1, 2})}),
      model("Resize", {image, none, f32({4}, {1, 1, 2, 0.5})},
            word("mode", "cubic") + integer("antialias", 1)),
      model(
          "Resize", {image, f32({4}), none, list({3, 5})},
          integers("axes", {2, 3}) + word("coordinate_transformation_mode", "tf_crop_and_resize")),
      model("ReverseSequence", {matrix, list({1, 2, 3, 4})}, integer("time_axis", 0)),
      model("RoiAlign", {image, f32({1, 4}), list({0})},
            integer("output_height", 2) + integer("sampling_ratio", 0)),
      model("RotaryEmbedding", {heads, angles, angles, i64({1, 3}, {0, 1})},
            integer("rotary_embedding_dim", 2)),
      model("STFT", {f32({1, 16, 1}), count(2), row, count(4)}),
      model("Scan", {row, matrix}, relay("body", "xy", "yx") + integer("num_scan_inputs", 1), 2),
      model("ScatterElements", {matrix, places, f32({2, 2})}, axis + word("reduction", "max")),
      model("ScatterND", {matrix, places, f32({2})}),
      model("Slice", {matrix, list({3}), list({0}), list({1}), list({-2})}),
      model("SoftmaxCrossEntropyLoss", {matrix, list({0, 1, 2, 3}), row},
            integer("ignore_index", 1), 2),
      model("Split", {matrix, list({1, 3})}, axis, 2),
      model("TensorScatter", {heads, f32({1, 2, 1, 4}), list({1})}, word("mode", "circular")),
      model("Tile", {matrix, list({2, 3})}),
      model("TopK", {matrix, list({2})}, axis, 2),
      model("Transpose", {tokens}, integers("perm", {2, 0, 1})),
      model("Trilu", {matrix, count(1)}),
      model("Unique", {matrix}, axis, 4),
      model(".Attention", {tokens, f32({4, 12}), f32({12}), ids},
            two_heads + integers("qkv_hidden_sizes", {4, 4, 4})),
      model(".EmbedLayerNormalization", {ids, ids, matrix, matrix, matrix, row, row, ids}, "", 2),
      model(".GatherBlockQuantized", {u8({4, 8}), places, f32({4, 1})}, integer("block_size", 16)),
      model(".GroupQueryAttention",
            {tokens, tokens, tokens, f32({1, 2, 2, 2}), f32({1, 2, 2, 2}), i32({1}, {4}),
             i32({}, {5}), angles, angles},
            two_heads + integer("kv_num_heads", 2) + integer("do_rotary", 1), 3),
      model(".MatMulNBits", {f32({2, 16}), u8({4, 1, 8}), row, u8({4})},
            integer("K", 16) + integer("N", 4) + integer("block_size", 16)),
      model(".MultiHeadAttention", {tokens, tokens, tokens, f32({12}), ids}, two_heads, 3),
      model(".QLinearAveragePool", {u8({1, 4, 4, 4}), scalar, byte, scalar, byte}, window),
      model(".QLinearConcat", {scalar, byte, u8({2, 2}), scalar, byte}, axis),
      model(".SkipLayerNormalization", {tokens, tokens, row, row, row}),
  };
}

std::vector<std::string> node_test_models(const std::filesystem::path& folder) {
  constexpr std::size_t most_bytes = 20'000;
  std::vector<std::string> models;
  for (const auto& test :
       std::set<std::filesystem::path>(std::filesystem::directory_iterator(folder), {})) {
    std::vector<std::string> inputs;
    const auto next = [&] {
      return test / "test_data_set_0" / ("input_" + std::to_string(inputs.size()) + ".pb");
    };
    while (exists(next())) inputs.push_back(read_file(next()));
    std::string bytes = with_initializers(read_file(test / "model.onnx"), inputs);
    if (bytes.size() <= most_bytes) models.push_back(std::move(bytes));
  }
  return models;
}

}  // namespace shoal::test::node_model
