// Every test runs on all ranks at once. So tests use EXPECT, not ASSERT: a rank that left early would hang
// the rest.
#include <gtest/gtest.h>

#include <cstdlib>

#include "partitions/mpi/communicator.hpp"
#include "partitions/support/threads.hpp"

namespace {

/// Ranks other than the root speak only of failures.
class FailurePrinter : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::printf("rank %d: %s:%d: %s\n", lockstep::Communicator::world().rank(), result.file_name(),
                result.line_number(), result.summary());
  }
};

}  // namespace

int main(int argc, char** argv) {
  setenv("LOCKSTEP_MEMORY_GB", "4", 1);  // so that refusals are the same on every machine
  const lockstep::MpiSession session;
  const auto world = lockstep::Communicator::world();
  testing::InitGoogleTest(&argc, argv);
  lockstep::configure_threads(world.size() == 1 ? 2 : 1, 1);
  testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  if (!world.is_root()) {
    delete tests.listeners().Release(tests.listeners().default_result_printer());
    tests.listeners().Append(new FailurePrinter);
  }
  if (world.any(RUN_ALL_TESTS() != 0)) return 1;
  constexpr int skipped = 77;
  return tests.skipped_test_count() == tests.test_to_run_count() ? skipped : 0;
}
