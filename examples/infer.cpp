// Runs an ONNX model on the arrays of one .npz file, and saves its outputs in another.

#include <shoal/error.h>
#include <shoal/npy.h>
#include <shoal/onnx.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 4) throw shoal::Error("give MODEL.onnx, INPUTS.npz and OUTPUTS.npz");
  const auto model = shoal::onnx::Model::load(argv[1]);
  shoal::save_npz(argv[3], model.run_named(shoal::load_npz(argv[2])));
} catch (const shoal::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
