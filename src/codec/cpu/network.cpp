#include "codec/cpu/network.h"

namespace shoal::codec {
namespace {

constexpr int weight_order = 3;

/// In the stream's order.
template <class AnyNetwork, class Visit>
void for_each_weight(AnyNetwork& network, const Visit& visit) {
  for (int unit = 0; unit < network_units; ++unit) {
    for (auto& weight : network.hidden[unit]) visit(weight);
    visit(network.hidden_bias[unit]);
    for (auto& row : network.output) visit(row[unit]);
  }
  for (auto& bias : network.output_bias) visit(bias);
}

}  // namespace

void write_network(BitWriter& out, const Network& network) {
  for_each_weight(network, [&](std::int16_t weight) { out.integer(weight, weight_order); });
}

Network read_network(BitReader& in) {
  Network network;
  for_each_weight(network, [&](std::int16_t& weight) {
    weight = in.integer<std::int16_t>("a weight of the network", -largest_network_weight,
                                      largest_network_weight, weight_order);
  });
  return network;
}

}  // namespace shoal::codec
