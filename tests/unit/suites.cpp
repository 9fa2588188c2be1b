#include "suites.h"

namespace shoal::test {
namespace {

using enum DType;

auto settings(std::initializer_list<DType> dtypes,
              std::initializer_list<const char*> devices = {"cpu", "gpu"}) {
  std::vector<Setting> all;
  for (const char* device : devices) {
    for (const DType dtype : dtypes) all.push_back({device, dtype});
  }
  return testing::ValuesIn(all);
}

const testing::PrintToStringParamName by_name;

INSTANTIATE_TEST_SUITE_P(, EachDevice, settings({f32}), by_name);
INSTANTIATE_TEST_SUITE_P(, EachType,
                         settings({boolean, i8, u8, i16, u16, i32, u32, i64, f16, bf16, f32, f64}),
                         by_name);
INSTANTIATE_TEST_SUITE_P(, EachFloat, settings({f16, bf16, f32, f64}), by_name);
INSTANTIATE_TEST_SUITE_P(, EachInteger, settings({i8, u8, i16, u16, i32, u32, i64}), by_name);
INSTANTIATE_TEST_SUITE_P(, GpuOnly, settings({f32}, {"gpu"}), by_name);

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Setting& setting) {
  return stream << setting.device << "_" << name_of(setting.dtype);
}

void EachDevice::SetUp() {
  scope_.emplace(Device::open(GetParam().device));
  begin_case();
}

void expect_agrees(const Twin& twin, const char* expression, const std::string& label,
                   std::source_location place) {
  std::string fault;
  try {
    fault = disagreement(twin);
  } catch (const Error& error) {
    fault = error.what();
  }
  if (fault.empty()) return;
  ADD_FAILURE_AT(place.file_name(), place.line()) << expression << " " << label << ": " << fault;
}

void expect_error(const std::function<void()>& action, std::initializer_list<const char*> parts,
                  std::source_location place) {
  std::string message = "nothing was thrown";
  try {
    action();
  } catch (const Error& error) {
    message = error.what();
  }
  for (const char* part : parts) {
    if (message.find(part) != std::string::npos) continue;
    ADD_FAILURE_AT(place.file_name(), place.line()) << "no \"" << part << "\" in: " << message;
  }
}

}  // namespace shoal::test
