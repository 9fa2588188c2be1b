// Compresses a field to within 0.001, and measures what comes back.

#include <shoal/codec.h>
#include <shoal/shoal.h>

#include <iostream>

int main() {
  const auto axis = shoal::arange(0, 512) / 40;
  const auto field = shoal::sin(shoal::expand_dims(axis, {1})) * shoal::cos(axis);

  const auto stream = shoal::codec::compress(field, {shoal::codec::Target::absolute, 1e-3});
  const auto restored = shoal::codec::decompress(stream);

  std::cout << "ratio " << field.bytes().size() / stream.size() << "\n"
            << "error " << shoal::max(shoal::abs(restored - field)).item<double>() << "\n";
}
