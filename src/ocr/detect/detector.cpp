#include "ocr/detect/detector.h"

#include <algorithm>
#include <cmath>

#include "image/resample.h"
#include "ocr/detect/blobs.h"
#include "ocr/detect/detail.h"
#include "ocr/detect/gutters.h"
#include "ocr/detect/repeats.h"

namespace shoal::ocr {
namespace {

// Sizes are in the pixels that the network sees.
constexpr float least_area = 736 * 736;
constexpr float most_area = 2.5e6F;
constexpr float most_enlargement = 2;
constexpr float least_core = 3;    // a thinner blob is noise
constexpr float small_line = 20;   // lower lines run together, and deserve a closer look
constexpr float large_line = 130;  // higher ones fall apart into letters
constexpr float scale_step = 3;
constexpr float speck = 8;  // in the image's own pixels: too small to be a character

float first_scale(const Image& image) {
  const float area = float(image.width) * float(image.height);
  if (area < least_area) return std::min(std::sqrt(least_area / area), most_enlargement);
  // Shrinking a little saves less than a second look costs.
  return area < 1.25F * most_area ? 1 : std::sqrt(most_area / area);
}

float thickness(const Box& box) { return std::min(box.length, box.height); }

Box scaled(Box box, Point factors) {
  const float factor = std::sqrt(factors.x * factors.y);
  const Point along{box.along.x * factors.x, box.along.y * factors.y};
  const float stretch = std::hypot(along.x, along.y);
  return {{box.centre.x * factors.x, box.centre.y * factors.y},
          along * (1 / stretch),
          box.length * stretch,
          box.height * factor * factor / stretch,
          box.score};
}

std::vector<Box> boxes_around(std::vector<Blob> blobs, const DetectorModel& model) {
  std::erase_if(blobs, [&](const Blob& blob) { return blob.score < model.box_threshold; });
  std::vector<Box> cores(blobs.size());
  std::ranges::transform(blobs, cores.begin(), [](auto& blob) { return smallest_box(blob.hull); });
  // The network marks only the core of a line.
  const auto grown = [&](Box box) {
    const float growth = model.growth * box.length * box.height / (box.length + box.height);
    box.length += growth;
    box.height += growth;
    return box;
  };
  std::vector<Box> boxes(cores.size());
  std::ranges::transform(cores, boxes.begin(), grown);
  const Point axis = main_axis(boxes);

  std::vector<Box> kept;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    if (cores[i].height < least_core) continue;
    // The tightest box around a letter or two has any angle.
    const Box level = grown(box_along(blobs[i].hull, axis));
    const bool follows = level.length * level.height < 1.3F * boxes[i].length * boxes[i].height;
    kept.push_back(!boxes[i].elongated() && follows ? level : boxes[i]);
    kept.back().score = blobs[i].score;
  }
  return kept;
}

/// The box of a large glyph or a figure may cover lines of small text, which are no part of it.
bool may_be_part(const Box& part, const Box& whole) {
  const float most_ratio = whole.length > 3 * whole.height ? 6 : 2.5F;
  return thickness(whole) < most_ratio * thickness(part) || part.length < 2.5F * part.height;
}

/// Adds the boxes of a closer look to `trusted`, without repeating a line.
void add_closer(std::vector<Box>& trusted, const std::vector<Box>& closer) {
  std::vector<Box> added;
  for (const Box& box : closer) {
    float known = 0;
    for (const Box& other : trusted)
      known += may_be_part(box, other) ? share_inside(box, other) : 0;
    // The edge of a searched region may cut a letter or two from a known line.
    if (known < (box.elongated() ? 0.6F : 0.25F)) added.push_back(box);
  }
  std::erase_if(trusted, [&](const Box& part) {
    return std::ranges::any_of(added, [&](const Box& box) {
      return may_be_part(part, box) && share_inside(part, box) > 0.6F;
    });
  });
  trusted.insert(trusted.end(), added.begin(), added.end());
}

/// Whether `b` continues `a` with no gap. Read apart, both would hold the letter that they share.
bool continues(const Box& a, const Box& b) {
  const Interval own = a.extent(a.down());
  const Interval other = b.extent(a.down());
  return std::abs(dot(a.along, b.along)) > 0.98F &&
         overlap(own, other) > 0.7F * std::max(own.length(), other.length()) &&
         overlap(a.extent(a.along), b.extent(a.along)) > 0;
}

void join_fragments(std::vector<Box>& boxes) {
  std::ranges::stable_sort(boxes, std::greater(), &Box::length);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    for (std::size_t j = i + 1; j < boxes.size(); ++j) {
      if (!continues(boxes[i], boxes[j])) continue;
      std::vector<Point> corners;
      for (const std::size_t k : {i, j}) {
        std::ranges::copy(boxes[k].corners(), std::back_inserter(corners));
      }
      const float score = boxes[i].score;
      boxes[i] = smallest_box(convex_hull(corners)).facing(boxes[i].along);
      boxes[i].score = score;
      boxes.erase(boxes.begin() + std::ptrdiff_t(j));
      j = i;  // the longer box may reach one that was passed over
    }
  }
}

}  // namespace

std::vector<Box> Detector::search(const Image& image, float scale,
                                  std::optional<std::span<const Box>> known) const {
  const auto side = [scale](int length) {
    return std::max(1, static_cast<int>(std::lround(float(length) * scale)));
  };
  const Image resized =
      scale == 1 ? Image() : image::resize(image, side(image.width), side(image.height));
  const Image& seen = scale == 1 ? image : resized;
  const Point factors{float(seen.width) / float(image.width),
                      float(seen.height) / float(image.height)};

  std::vector<Region> regions{{0, 0, seen.width, seen.height}};
  if (known) {
    std::vector<Box> explained;
    for (const Box& box : *known) explained.push_back(scaled(box, factors));
    regions = unexplained_detail(seen, explained);
    if (regions.empty()) return {};
  }
  std::vector<Box> boxes =
      boxes_around(find_blobs(mapper_.map(seen, regions), model_.pixel_threshold), model_);
  for (Box& box : boxes) box = scaled(box, {1 / factors.x, 1 / factors.y});
  return boxes;
}

std::vector<Box> Detector::find(const Image& image) const {
  float scale = first_scale(image);
  std::vector<Box> boxes = search(image, scale, std::nullopt);

  const auto any_large = [](const std::vector<Box>& found, float seen_at) {
    return std::ranges::any_of(found, [&](auto& b) { return thickness(b) * seen_at > large_line; });
  };
  for (float wider = scale; any_large(boxes, wider);) {
    wider /= scale_step;
    std::vector<Box> large = search(image, wider, std::nullopt);
    std::erase_if(large, [&](auto& box) { return thickness(box) * wider < 1.5F * small_line; });
    add_closer(large, boxes);
    boxes = std::move(large);
  }

  while (scale < 1) {
    const auto small = std::ranges::stable_partition(
        boxes, [&](const Box& box) { return thickness(box) * scale >= small_line; });
    const std::vector<Box> doubtful(small.begin(), small.end());
    boxes.erase(small.begin(), small.end());
    scale = std::min(scale * scale_step, 1.0F);
    add_closer(boxes, search(image, scale, boxes));
    for (const Box& box : doubtful) {
      const bool seen_again = std::ranges::any_of(boxes, [&](const Box& other) {
        return std::max(share_inside(box, other), share_inside(other, box)) > 0.4F;
      });
      if (!seen_again) boxes.push_back(box);
    }
  }
  std::erase_if(boxes, [](const Box& box) { return std::max(box.length, box.height) < speck; });
  join_fragments(boxes);
  remove_repeats(image, boxes);
  return cut_at_gutters(image, boxes);
}

}  // namespace shoal::ocr
