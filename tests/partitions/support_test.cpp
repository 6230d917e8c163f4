#include <cmath>

#include "partitions/support/random.hpp"
#include "partitions/support/text.hpp"
#include "support/helpers.hpp"

#ifdef PHILOX2x64_DEFAULT_ROUNDS  // else the stand-in is in use, with nothing to compare it to
#define r123 stand_in
#include "../../cmake/fallback/Random123/philox.h"
#undef r123
#endif

namespace lockstep::test {
namespace {

#ifdef PHILOX2x64_DEFAULT_ROUNDS
TEST(Philox, HasAStandInThatDrawsTheSame) {
  for (uint64_t i = 0; i < 100; ++i) {
    Coins coins(mix(i), mix(~i));
    for (const uint64_t word : stand_in::Philox2x64()({mix(~i), 0}, {mix(i)})) EXPECT_EQ(word, coins());
  }
}
#endif

TEST(Permutation, IsABijectionWithAnInverse) {
  for (const uint64_t size : {1, 2, 17, 1000}) {
    const Permutation shuffle(size, size);
    for (uint64_t i = 0; i < size; ++i) {
      EXPECT_LT(shuffle(i), size);
      EXPECT_EQ(shuffle.inverse(shuffle(i)), i);
    }
  }
}

TEST(MemoryLimit, IsTheTightestOfTheGroupsAbove) {
  const Folder folder;
  folder.write("job/memory.max", "3000\n");
  folder.write("job/step/memory.max", "5000\n");
  folder.write("job/step/task/memory.max", "max\n");
  folder.write("memory/memory.limit_in_bytes", "9223372036854771712\n");
  folder.write("memory/job/memory.limit_in_bytes", "7000\n");
  const auto limit = [&](const std::string& groups) {
    return cgroup_memory_limit(folder.write("groups", groups), folder.path());
  };
  EXPECT_EQ(limit("0::/job/step/task\n"), 3000);
  EXPECT_EQ(limit("5:cpu,cpuacct:/job\n4:memory:/job/unseen\n0::/\n"), 7000);
  EXPECT_TRUE(std::isinf(limit("0::/\n")));
}

TEST(Suggestions, PreferANameThatWasBegunAndNeverListMany) {
  EXPECT_EQ(nearest_name("wl2", {"wl1", "wl2-folklore"}), "wl2-folklore");
  EXPECT_EQ(nearest_name("rign", {"grid", "ring"}), "ring");
  EXPECT_EQ(suggest("cube", {"grid", "ring"}), "choose from grid, ring");
  std::vector<std::string> known(30, "something-else");
  append(known, std::vector<std::string>{"cut", "club-x", "tuba"});
  EXPECT_EQ(suggest("cube", known), "the nearest are 'cut', 'tuba' and 'club-x'");
}

}  // namespace
}  // namespace lockstep::test
