#pragma once

// Which way a page and each of its lines are read. The classifier errs on single lines, so it only
// votes on the page and points out suspects. The recogniser's confidence has the last word.

#include "ocr/found.h"
#include "ocr/recognize/classifier.h"
#include "ocr/recognize/recognizer.h"

namespace shoal::ocr {

struct Page {
  /// Turns the boxes to follow their main axis, in whichever direction.
  explicit Page(std::vector<Box> found);

  void reverse();

  Point along;
  std::vector<Box> boxes;
  std::vector<float> upside_down;  ///< the probability for each box, or 0.5 if unknown
};

/// Reverses the page if most of its lines look upside down.
void classify(Page& page, const Image& image, const Classifier& classifier);

/// The lines that can be read, each in its best direction and with the score of its text. Reverses
/// the page if most of them run against it.
std::vector<Found> read_lines(Page& page, const Image& image, const Recognizer& recognizer);

/// Reads the glyph that fills `box`, without the text that is close around it.
Found read_alone(const Box& box, const Image& image, const Recognizer& recognizer);

/// How many of the page's lines gave no text or doubtful text, if they are so large a part of it
/// that the model may lack their script. Otherwise 0.
int unread_lines(const Page& page, std::span<const Found> found);

}  // namespace shoal::ocr
