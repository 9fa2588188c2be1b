#pragma once

#include <shoal/image.h>
#include <shoal/precision.h>

#include <shoal/hub.h>
#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace shoal::ocr {
class Pipeline;
}

#pragma GCC visibility push(default)
namespace shoal::ocr {

/// In pixels from the image's top left corner.
struct Point {
  float x = 0;
  float y = 0;
};

/// What stands between two spaces of a line. Its box is as high as the line's.
struct Word {
  std::string text;
  float score = 0;
  std::array<Point, 4> box;
};

/// A run of text with no wide gap in it: a line of prose, or a cell of a table.
struct Line {
  std::string text;          ///< UTF-8
  float score = 0;           ///< from 0 to 1
  std::array<Point, 4> box;  ///< clockwise, from the text's own top left
  int row = 0;               ///< shared by lines that are read side by side, such as a table's row
  std::vector<Word> words = {};  ///< joined by spaces, they are `text`
  int block = 0;                 ///< shared by the lines of a paragraph, or of a table
  int column = -1;               ///< in a table, from 0
  bool embedded = false;         ///< it is a PDF's own text, and was not recognised
};

/// Finds and reads text with PP-OCR, on the current device. Copies share their networks, and
/// threads may share a reader.
class Reader {
 public:
  /// `folder` holds the ONNX networks, as PaddlePaddle or RapidOCR ships them.
  static Reader load(const std::filesystem::path& folder,
                     Precision precision = Precision::automatic);

  /// The lines, in reading order.
  [[nodiscard]] std::vector<Line> read(const Image& image) const;

  /// The same without their text and words, and with the detector's scores.
  [[nodiscard]] std::vector<Line> detect(const Image& image) const;

 private:
  friend class Pipeline;
  explicit Reader(std::shared_ptr<const Pipeline> pipeline) : pipeline_(std::move(pipeline)) {}
  std::shared_ptr<const Pipeline> pipeline_;
};

/// The folder for `Reader::load`, downloaded unless it is local or cached.
std::filesystem::path download(const std::string& model, const hub::Progress& progress = {});

/// A line of text for each row.
std::string to_text(const std::vector<Line>& lines);

/// Outlines the lines, in a colour for each row, with a dot where each one starts.
void draw_boxes(Image& image, const std::vector<Line>& lines);

}  // namespace shoal::ocr
#pragma GCC visibility pop
