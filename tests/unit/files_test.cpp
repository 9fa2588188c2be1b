#include "platform/files.h"

#include <gtest/gtest.h>
#include <shoal/error.h>
#include <sys/stat.h>

#include <future>
#include <random>

#include "platform/mapped_file.h"

namespace shoal {
namespace {

namespace fs = std::filesystem;

class Files : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder); }
  void TearDown() override { fs::remove_all(folder); }
  [[nodiscard]] auto entries() const { return std::distance(fs::directory_iterator(folder), {}); }

  const fs::path folder =
      fs::temp_directory_path() / ("shoal-test-" + std::to_string(std::random_device()()));
  const fs::path file = folder / "out";
};

TEST_F(Files, AppearsOnlyOnCommit) {
  OutputFile output(file);
  output.write("whole");
  EXPECT_FALSE(fs::exists(file));
  output.commit();
  EXPECT_EQ(read_file(file), "whole");
  EXPECT_EQ(entries(), 1);
}

TEST_F(Files, AbandonedOutputLeavesTheEarlierFile) {
  write_file(file, "earlier");
  OutputFile(file).write("half");
  EXPECT_EQ(read_file(file), "earlier");
  EXPECT_EQ(entries(), 1);
}

TEST_F(Files, ReplacementKeepsPermissions) {
  const fs::perms secret = fs::perms::owner_read | fs::perms::owner_write;
  write_file(file, "earlier");
  fs::permissions(file, secret);
  write_file(file, "later");
  EXPECT_EQ(fs::status(file).permissions(), secret);
}

TEST_F(Files, WritesThroughLinks) {
  fs::create_symlink("out", folder / "link");
  for (const char* text : {"while it dangles", "once it does not"}) {
    write_file(folder / "link", text);
    EXPECT_TRUE(fs::is_symlink(folder / "link"));
    EXPECT_EQ(read_file(file), text);
  }
}

TEST_F(Files, FeedsAFifo) {
  ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  const std::string text(200000, 'x');
  auto reader = std::async(std::launch::async, [&] { return read_file(file); });
  write_file(file, text);
  EXPECT_EQ(reader.get(), text);
  EXPECT_TRUE(fs::is_fifo(file));
}

TEST_F(Files, ContinuesAnOpenDescriptor) {
  File stream(std::fopen(file.c_str(), "w"));
  const std::string name = "/dev/fd/" + std::to_string(fileno(stream.get()));
  write_file(name, "one ");
  write_file(name, "two ");
  std::fputs("three", stream.get());
  stream.reset();
  EXPECT_EQ(read_file(file), "one two three");
}

TEST_F(Files, RefusesWhatCannotBeWritten) {
  fs::create_symlink("loop", folder / "loop");
  for (const fs::path& path : {folder, folder / "missing/out", folder / "loop", fs::path()}) {
    EXPECT_THROW(OutputFile{path}, Error) << path;
  }
  EXPECT_THROW(write_file("/dev/full", "text"), Error);
}

TEST_F(Files, RefusesWhatCannotBeRead) {
  for (const fs::path& path : {folder, file}) {
    EXPECT_THROW(read_file(path), Error) << path;
    EXPECT_THROW(MappedFile{path}, Error) << path;
  }
}

TEST_F(Files, MappingSurvivesDroppedPages) {
  write_file(file, std::string(20000, 'a') + "z");
  const MappedFile mapped(file);
  mapped.finish_reading();
  ASSERT_EQ(mapped.bytes().size(), 20001);
  EXPECT_EQ(mapped.bytes().back(), std::byte{'z'});

  write_file(folder / "empty", "");
  EXPECT_TRUE(MappedFile(folder / "empty").bytes().empty());
}

}  // namespace
}  // namespace shoal
