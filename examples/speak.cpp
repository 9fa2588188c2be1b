// Speaks a text, and saves the samples in a .npy file.

#include <shoal/error.h>
#include <shoal/npy.h>
#include <shoal/speech.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 4) throw shoal::Error("give a speech model, a text and SAMPLES.npy");
  const auto model = shoal::speech::Model::load(argv[1]);
  const std::vector<float> samples = model.say(argv[2]).samples;
  shoal::save_npy(argv[3], shoal::Array(samples, {std::ssize(samples)}));
  std::cout << model.sample_rate() << " Hz\n";
} catch (const shoal::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
