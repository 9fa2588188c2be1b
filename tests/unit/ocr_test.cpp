#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "image/resample.h"
#include "ocr/detect/blobs.h"
#include "ocr/detect/repeats.h"
#include "ocr/layout/reading_order.h"
#include "ocr/recognize/ctc.h"
#include "ocr/text/bidi.h"

namespace shoal::ocr {
namespace {

TEST(OcrGeometry, SmallestBoxRecoversARotatedRectangle) {
  for (int step = 0; step < 18; ++step) {
    const float angle = 0.37F * static_cast<float>(step);
    const Box box{{900, 9000}, {std::cos(angle), std::sin(angle)}, 300, 20};
    const std::array<Point, 4> corners = box.corners();
    std::vector<Point> points(corners.begin(), corners.end());
    points.push_back(box.centre);
    const Box found = smallest_box(convex_hull(points)).facing(box.along);
    EXPECT_NEAR(found.length, 300, 0.05);
    EXPECT_NEAR(found.height, 20, 0.05);
    EXPECT_NEAR(found.corners()[0].x, corners[0].x, 0.05);
    EXPECT_NEAR(found.corners()[0].y, corners[0].y, 0.05);
  }
}

TEST(OcrBlobs, JoinArmsThatMeetLowerDown) {
  const std::string picture =
      "#.#.#..#"
      "#.#.#..."
      ".#.#...#";
  ProbabilityMap map{8, 3, {}};
  for (const char pixel : picture) map.values.push_back(pixel == '#' ? 255 : 10);
  std::vector<float> widths;
  for (const Blob& blob : find_blobs(map, 0.3F)) {
    widths.push_back(box_along(blob.hull, {1, 0}).length);
    EXPECT_EQ(blob.score, 1);
  }
  std::ranges::sort(widths);
  EXPECT_EQ(widths, (std::vector<float>{1, 1, 5}));
}

std::vector<Step> steps_of(std::string_view classes) {
  std::vector<Step> steps;
  for (const char c : classes) steps.push_back({int(std::string_view("-ab ").find(c)), 1, 0});
  return steps;
}

const std::vector<std::string> two_letters{"a", "b"};

TEST(OcrCtc, MergesRepeatsAndTrimsSpaces) {
  EXPECT_EQ(decode(steps_of(" -aa-ab - b a- "), two_letters).text, "aab b a");
  EXPECT_EQ(decode(steps_of("-- -"), two_letters).score, 0);
}

TEST(OcrCtc, AFaintSpaceCountsOnlyInAWideGap) {
  std::vector<Step> steps = steps_of("-a-b-a---b-a---b");
  steps[2].space = steps[7].space = 0.02F;
  EXPECT_EQ(decode(steps, two_letters).text, "aba bab");
}

TEST(OcrCtc, WindowsMeetWithoutRepeatingAShiftedCharacter) {
  std::vector<Step> steps = steps_of("b--a----b-----a-----b------");
  append_window(steps, steps_of("-----b------a----b------a"), 24);
  EXPECT_EQ(decode(steps, two_letters).text, "bababa");
}

/// Lines are added in the order in which they should be read.
class Layout {
 public:
  void add(float left, float top, float length, int rows = 1) {
    for (int i = 0; i < rows; ++i) {
      lines_.push_back({{{left + length / 2, top + 30 * float(i)}, {1, 0}, length, 24}, "words"});
    }
  }

  void expect_order() const {
    const std::vector<Found> backwards(lines_.rbegin(), lines_.rend());
    std::vector<std::size_t> order;
    for (const Placed& line : reading_order(backwards, {1, 0})) {
      order.push_back(lines_.size() - 1 - line.index);
    }
    std::vector<std::size_t> expected(lines_.size());
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(order, expected);
  }

 private:
  std::vector<Found> lines_;
};

TEST(OcrOrder, SectionsOfColumnsBetweenHeadings) {
  Layout page;
  page.add(300, 0, 400);
  for (const float left : {0.0F, 340.0F, 680.0F}) page.add(left, 50, 300, 6);
  page.add(0, 240, 980, 2);
  page.add(0, 310, 470, 8);
  page.add(510, 325, 470, 5);  // its lines fall between those on the left
  page.expect_order();
}

TEST(OcrOrder, HeaderAndFooterStayOutOfTheColumns) {
  Layout page;
  page.add(0, 0, 200);
  page.add(800, 0, 100);
  page.add(0, 100, 430, 9);
  page.add(470, 100, 430, 9);
  page.add(0, 500, 60);
  page.expect_order();
}

TEST(OcrOrder, ShortLastColumn) {
  Layout page;
  page.add(0, 0, 430, 20);
  page.add(470, 0, 430, 3);
  page.expect_order();
}

TEST(OcrOrder, ATableWithLongCellsIsStillATable) {
  Layout page;
  for (int row = 0; row < 6; ++row) {
    page.add(0, 30 * float(row), 300);
    page.add(340, 30 * float(row), 300);
    page.add(700, 30 * float(row), 50);
  }
  page.expect_order();
}

TEST(OcrOrder, AHeadingOverTwoOfThreeColumns) {
  Layout page;
  page.add(0, 0, 640);
  page.add(0, 60, 300, 10);
  page.add(340, 60, 300, 10);
  page.add(680, 0, 300, 12);
  page.expect_order();
}

TEST(OcrOrder, ColumnsThatNarrowAroundAQuotation) {
  Layout page;
  for (const float left : {0.0F, 470.0F}) {
    page.add(left, 0, 430, 5);
    page.add(left == 0 ? 0 : 620, 150, 280, 6);
    page.add(left, 330, 430, 5);
  }
  page.add(320, 210, 260, 2);
  page.expect_order();
}

TEST(OcrOrder, ACaptionBesideTextIsNotMixedIntoIt) {
  Layout page;
  page.add(0, 0, 900, 3);
  page.add(0, 90, 500, 8);
  page.add(0, 330, 900, 3);
  page.add(560, 225, 340, 2);
  page.expect_order();
}

TEST(OcrOrder, WideTextCloseUnderTheFirstColumn) {
  Layout page;
  page.add(0, 0, 430, 14);
  page.add(470, 0, 430, 6);
  page.add(470, 230, 430, 4);
  page.add(0, 434, 900, 12);
  page.expect_order();
}

TEST(OcrOrder, ATableInOneColumn) {
  Layout page;
  page.add(0, 0, 430, 16);
  page.add(470, 0, 430, 4);
  for (int row = 0; row < 5; ++row) {
    for (const float left : {470.0F, 640.0F, 810.0F}) page.add(left, 150 + 30 * float(row), 80);
  }
  page.add(470, 330, 430, 5);
  page.expect_order();
}

TEST(OcrOrder, CellsOfSeveralLinesAreReadWhole) {
  Layout page;
  float top = 0;
  for (const auto& [first, second] : {std::pair(2, 3), {3, 2}, {2, 4}, {3, 3}}) {
    page.add(0, top, 300, first);
    page.add(340, top, 400, second);
    top += 30 * float(std::max(first, second)) + 15;
  }
  page.expect_order();
}

TEST(OcrBlobs, ALineIsPartedFromAnInitialThatTouchesIt) {
  ProbabilityMap map{200, 40, std::vector<std::uint8_t>(200 * 40)};
  for (int y = 0; y < 40; ++y) std::fill_n(&map.values[y * 200], y < 10 ? 200 : 30, 255);
  std::vector<std::pair<float, float>> sizes;
  for (const Blob& blob : find_blobs(map, 0.3F)) {
    const Box box = box_along(blob.hull, {1, 0});
    sizes.emplace_back(box.length, box.height);
  }
  std::ranges::sort(sizes);
  EXPECT_EQ(sizes, (std::vector<std::pair<float, float>>{{30, 40}, {170, 10}}));
}

TEST(OcrBidi, NumbersAndLatinKeepTheirOrderInArabic) {
  // Shown from the left: the year, a Latin name, and two Arabic words with their letters reversed.
  const std::vector<WordSpan> words = in_logical_order({{"2024", 1, {0, 1}},
                                                        {"ماع", 1, {2, 3}},
                                                        {"New", 1, {4, 5}},
                                                        {"York", 1, {6, 7}},
                                                        {"يف", 1, {8, 9}},
                                                        {"ابحرم", 1, {10, 11}}});
  EXPECT_EQ(joined(words), "مرحبا في New York عام 2024");
  EXPECT_EQ(words.front().place.low, 10);
  EXPECT_EQ(words[2].place.low, 4);
}

/// Two lines of upright strokes, from x = 20 to 194 and from 250 to 424, and from y = 40 to 64.
class OcrRepeats : public testing::Test {
 protected:
  OcrRepeats() {
    for (int x = 0; x < 180; x += 10) {
      for (const int left : {20, 250}) draw(left + x, 40, 4, 24);
    }
  }

  void draw(int left, int top, int width, int height) {
    for (int y = top; y < top + height; ++y) {
      std::fill_n(image_.pixels.begin() + std::ptrdiff_t{3} * (y * image_.width + left), 3 * width,
                  0);
    }
  }

  /// What remains of a box, beside those of the lines.
  std::vector<Box> rest_of(const Box& box) {
    std::vector<Box> boxes{box, {{107, 52}, {1, 0}, 190, 44}, {{337, 52}, {1, 0}, 190, 44}};
    remove_repeats(image_, boxes);
    EXPECT_EQ(std::erase_if(boxes, [](const Box& each) { return each.length == 190; }), 2);
    return boxes;
  }

 private:
  Image image_{450, 100, std::vector<std::uint8_t>(std::size_t{3} * 450 * 100, 255)};
};

TEST_F(OcrRepeats, ABoxInAGutterWithNoInkOfItsOwnGoes) {
  EXPECT_TRUE(rest_of({{222, 52}, {1, 0}, 66, 28}).empty());
}

TEST_F(OcrRepeats, ASuperscriptDrawsBackFromTheLettersBesideIt) {
  draw(215, 28, 12, 16);
  const std::vector<Box> rest = rest_of({{222, 45}, {1, 0}, 150, 80});
  ASSERT_EQ(rest.size(), 1);
  EXPECT_NEAR(rest[0].extent({1, 0}).low, 202, 0.01);
  EXPECT_NEAR(rest[0].extent({1, 0}).high, 242, 0.01);
}

TEST_F(OcrRepeats, BlankMarginsMayOverlap) {
  draw(215, 40, 12, 24);
  const std::vector<Box> rest = rest_of({{222, 52}, {1, 0}, 50, 40});
  ASSERT_EQ(rest.size(), 1);
  EXPECT_EQ(rest[0].length, 50);
}

TEST_F(OcrRepeats, AStripOfALinesLettersGoes) {
  EXPECT_TRUE(rest_of({{107, 43}, {1, 0}, 176, 10}).empty());
}

TEST_F(OcrRepeats, SmallTextWithinAHighBoxStays) {
  for (int x = 20; x < 190; x += 6) draw(x, 67, 2, 5);
  EXPECT_EQ(rest_of({{107, 69}, {1, 0}, 176, 9}).size(), 1);
}

TEST(Resample, ShrinkingKeepsTheInkOfThinStrokes) {
  Image stripes{64, 64, {}};
  for (int i = 0; i < 64 * 64; ++i) stripes.pixels.insert(stripes.pixels.end(), 3, i % 4 ? 200 : 0);
  EXPECT_EQ(image::resize(stripes, 16, 16).pixels[(8 * 16 + 8) * 3], 150);
  std::array<std::uint8_t, 3> pixel{};
  image::warp(stripes, {8, 4, 0, 8, 0, 4}, {pixel.data(), 1, 1, 3});
  EXPECT_EQ(pixel[0], 150);
}

TEST(Resample, AQuarterTurnMovesPixelsExactly) {
  const Image source{2, 1, {1, 2, 3, 250, 251, 255}};
  std::vector<std::uint8_t> column(9);
  image::warp(source, {2, 0, -1, 0, 1, 0}, {column.data(), 1, 3, 3});
  EXPECT_EQ(column, (std::vector<std::uint8_t>{250, 251, 255, 1, 2, 3, 1, 2, 3}));
}

}  // namespace
}  // namespace shoal::ocr
