#pragma once

// A TEST_P of one of these suites runs on each device, and its name ends in /cpu_f32, /gpu_u8 and
// so on.

#include <gtest/gtest.h>

#include <optional>
#include <source_location>

#include "twin.h"

namespace shoal::test {

struct Setting {
  std::string device;
  DType dtype;
};

std::ostream& operator<<(std::ostream& stream, const Setting& setting);

/// On the CPU and on the GPU.
class EachDevice : public testing::TestWithParam<Setting> {
 protected:
  void SetUp() override;

  const DType dtype = GetParam().dtype;

 private:
  std::optional<DeviceScope> scope_;
};

/// The same, for each `dtype` of a kind.
class EachType : public EachDevice {};
class EachFloat : public EachDevice {};
class EachInteger : public EachDevice {};

class GpuOnly : public EachDevice {};

void expect_agrees(const Twin& twin, const char* expression, const std::string& label = "",
                   std::source_location place = std::source_location::current());

/// Expects `action` to throw an `Error` whose message has each of `parts`.
void expect_error(const std::function<void()>& action, std::initializer_list<const char*> parts,
                  std::source_location place = std::source_location::current());

}  // namespace shoal::test

/// Checks a twin, with an optional label. The expression's temporaries are gone by then, which lets
/// the engine fuse them.
#define EXPECT_AGREES(expression, ...)                              \
  do {                                                              \
    const Twin& checked = (expression);                             \
    expect_agrees(checked, #expression __VA_OPT__(, ) __VA_ARGS__); \
  } while (false)

#define EXPECT_ERROR(expression, ...) expect_error([&] { (void)(expression); }, {__VA_ARGS__})
