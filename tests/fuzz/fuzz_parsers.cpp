// A libFuzzer target for the parser that LOCKSTEP_FUZZ_PARSER names. docs/development.md says how to run it.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "fuzz/parsers.hpp"
#include "partitions/support/settings.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const unsigned char* data, size_t size) {
  static const std::string parser = [] {
    setenv("LOCKSTEP_MEMORY_GB", "0.02", 1);
    const char* const name = std::getenv("LOCKSTEP_FUZZ_PARSER");
    return lockstep::Settings{{"parser", name != nullptr ? name : "any"}}.choice(
        "parser", lockstep::test::parser_names());
  }();
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != static_cast<ssize_t>(size)) std::abort();
  lockstep::test::parse_as(parser, "/proc/self/fd/" + std::to_string(file));
  return 0;
}
