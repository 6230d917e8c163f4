#include "partitions/io/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "partitions/io/file_lock.hpp"
#include "partitions/io/input_file.hpp"
#include "partitions/support/nesting_limit.hpp"
#include "partitions/support/random.hpp"
#include "support/helpers.hpp"

namespace lockstep::test {
namespace {

int64_t count_directory_entries(const Folder& directory) {
  const int64_t entry_count = std::distance(std::filesystem::directory_iterator(directory.path()), {});
  world().barrier();
  return entry_count;
}

TEST(OutputFile, RefusesAReadOnlyFile) {
  const Folder directory;
  const std::string path = directory.write("protected.csv", "original");
  world().on_root([&] { std::filesystem::permissions(path, std::filesystem::perms::owner_read); });
  EXPECT_THAT(error_of([&] { write_file(world(), path, "new"); }), HasSubstr("read-only"));
  EXPECT_EQ(directory.read("protected.csv"), "original");
}

TEST(OutputFile, WritesThroughADanglingSymbolicLink) {
  const Folder directory;
  world().on_root([&] {
    std::filesystem::create_symlink("second", directory.path("first"));
    std::filesystem::create_symlink("target", directory.path("second"));
    std::filesystem::create_symlink("loop", directory.path("loop"));
  });
  write_file(world(), directory.path("first"), "content");
  EXPECT_EQ(directory.read("target"), "content");
  EXPECT_TRUE(std::filesystem::is_symlink(directory.path("first")));
  EXPECT_THAT(error_of([&] { write_file(world(), directory.path("loop"), ""); }),
              HasSubstr("symbolic links"));
}

TEST(OutputFile, AppendsToAnOpenDescriptor) {
  const Folder directory;
  const std::string log = directory.write("log", "first,");
  const int descriptor = open(log.c_str(), O_WRONLY | O_APPEND);
  write_file(world(), fmt::format("/dev/fd/{}", descriptor), "second");
  close(descriptor);
  EXPECT_EQ(directory.read("log"), "first,second");
}

TEST(OutputFile, RemovesTheTemporaryFileOfAKilledWriter) {
  const Folder directory;
  directory.write(".result.csv.part", "incomplete and longer");
  write_file(world(), directory.path("result.csv"), "complete");
  EXPECT_EQ(directory.read("result.csv"), "complete");
  EXPECT_EQ(count_directory_entries(directory), 1);
  write_file(world(), directory.path(std::string(255, 'x')), "longest name");
  EXPECT_EQ(count_directory_entries(directory), 2);
}

TEST(OutputFile, CompressesWithAChecksum) {
  const Folder directory;
  std::string content(400'000, ' ');  // incompressible, so that only a checksum can reveal a flipped bit
  for (size_t index = 0; index < content.size(); ++index) content[index] = static_cast<char>(hash_of(index));
  for (const std::string name : {"data.zst", "data.gz", "data.xz"}) {
    write_file(world(), directory.path(name), content);
    EXPECT_TRUE(FileBytes({directory.path(name)}).view() == content) << name;
    std::string damaged = directory.read(name);
    damaged[damaged.size() / 2] ^= 1;
    const std::string path = directory.write(name, damaged);
    EXPECT_THAT(error_of([&] { FileBytes({path}).view(); }), HasSubstr("damaged")) << name;
  }
}

TEST(DirectoryLock, ExcludesASecondJobUntilItIsReleased) {
  const Folder directory;
  directory.write(".results.lock", "");  // of a killed job
  const auto acquire_lock = [&] { return lock_directory(world(), directory.path(), "results"); };
  std::unique_ptr<FileLock> lock = acquire_lock();
  EXPECT_THAT(error_of(acquire_lock), HasSubstr("in use by another job"));
  lock_directory(world(), directory.path(), "checkpoint");
  lock.reset();
  acquire_lock();
  world().barrier();
  EXPECT_EQ(count_directory_entries(directory), 0);
}

TEST(NestingLimit, CountsKeysAndBracketsButNotStringsOrComments) {
  const auto get_error = [](const char* text) {
    return error_of([&] { require_nesting_limit(text, "file", 3); });
  };
  for (const char* const text :
       {"[[[1]]]", "a.b.c.d = 1\ne.f.g.h = 2", "a = [0.1, 0.2, 0.3, 0.4, [1], [2]]", "a = '....[[[['",
        R"(a = "\"....")", "# ....[[[[", "a = '''\n'....\n'''", R"({"a": {"": ""}, "b": {"c": [1]}})"})
    EXPECT_EQ(get_error(text), "no error") << text;
  for (const char* const text :
       {"[[[[1]]]]", "a.b.c.d.e = 1", "[a.b.c.d]", "a.b = { c.d = [1] }", R"("a,"."b,"."c,"."d,"."e" = 1)",
        "a = [\n[\n[\n[", R"(a = ['\', [[[)", R"(a = ["""x"""", [[[)", "# it's\na.b.c.d.e = 1"})
    EXPECT_THAT(get_error(text), HasSubstr("the limit is 3 levels")) << text;
}

}  // namespace
}  // namespace lockstep::test
