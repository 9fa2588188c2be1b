// Prints the text of each page of an image.

#include <shoal/error.h>
#include <shoal/ocr.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 3) throw shoal::Error("give a PP-OCR model's folder and an image");
  const auto reader = shoal::ocr::Reader::load(argv[1]);
  shoal::ImageReader pages(argv[2]);
  while (const auto page = pages.next()) std::cout << shoal::ocr::to_text(reader.read(*page));
} catch (const shoal::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
