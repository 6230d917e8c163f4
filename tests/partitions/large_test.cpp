// What happens only to large graphs and messages.
#include "partitions/generators/generator.hpp"
#include "partitions/graph/share.hpp"
#include "support/helpers.hpp"

namespace lockstep::test {
namespace {

constexpr size_t drained_count = 7'000'000;  // of 8 bytes each, which is too much for the spare pages

TEST(Drain, GivesBackWhatWasReadAndNothingElse) {
  if (world().size() > 1) GTEST_SKIP();
  Array<int64_t> values(drained_count, 1);
  constexpr size_t first = 1'000'001;
  constexpr size_t last = 3'000'001;
  Drain(values, first).release_before(last);
  const auto zeros = [&](size_t begin, size_t end) {
    return std::count(values.data() + begin, values.data() + end, 0);
  };
  EXPECT_EQ(zeros(0, first) + zeros(last, values.size()), 0);
  EXPECT_GT(zeros(first, last), 1'400'000);
}

TEST(LargeExchange, DeliversUnequalListsInOrder) {
  const Communicator comm = world();
  if (comm.size() != 3) GTEST_SKIP();
  const auto length = [](int from, int to) { return from == 2 ? 0 : drained_count * (from + to) / 3 + to; };
  Lists<uint64_t> outgoing;
  for (int to = 0; to < comm.size(); ++to) {
    for (size_t i = 0; i < length(comm.rank(), to); ++i)
      outgoing.items.push_back(9 * i + 3 * comm.rank() + to + 1);
    outgoing.close_list();
  }
  const Lists<uint64_t> incoming = all_to_all(comm, std::move(outgoing));
  for (int from = 0; from < comm.size(); ++from) {
    EXPECT_EQ(incoming[from].size(), length(from, comm.rank()));
    size_t wrong = 0;
    for (size_t i = 0; const uint64_t value : incoming[from])
      wrong += value != 9 * i++ + 3 * from + comm.rank() + 1;
    EXPECT_EQ(wrong, 0);
  }
}

TEST(LargeGraph, KeepsEveryPortAndWeightWhileItIsDrained) {
  if (world().size() > 2) GTEST_SKIP();
  const Threads threads(3 - world().size());
  const int64_t side = 1300;
  const int64_t rows = side * world().size();
  Graph graph = generate_graph(world(), fmt::format("grid:rows={},cols={},weights=7..7", rows, side), 0);
  const uint64_t fingerprint = graph.fingerprint();
  take_back(graph, lend_share(graph));
  EXPECT_EQ(graph.fingerprint(), fingerprint);

  Array<int> ranks(graph.nodes.count());
  for (size_t row = 0; row < ranks.size(); ++row)
    ranks[row] = static_cast<int>(graph.id(row) % side * world().size() / side);
  const Share share = distribute(graph, ranks);
  size_t wrong = std::ranges::count_if(share.ports.weights, [](double weight) { return weight != 7; });
  for (size_t node = 0; node < share.owned; ++node) {
    for (const LocalId other : share.ports.of(node)) {
      const int64_t gap = std::abs(share.ids[other] - share.ids[node]);
      wrong += gap != 1 && gap != side;
    }
  }
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(world().sum(share.ports.weights.size()), 2 * (2 * rows * side - rows - side));
}

TEST(LargeMessage, OfOverTwoGibibytesArrivesWhole) {
  const Communicator comm = world();
  if (comm.size() != 2) GTEST_SKIP();
  // Pages that the sender never writes take no memory, so only a mark in each 64 MiB is set.
  Array<uint64_t> words((size_t{1} << 28) + 5);
  const auto for_each_mark = [&](const auto& visit) {
    for (size_t i = 0; i < words.size(); i += size_t{1} << 23) visit(i);
    visit(words.size() - 1);
  };
  for_each_mark([&](size_t i) { words[i] = comm.is_root() ? i + 1 : 0; });
  Transfers transfers;
  comm.is_root() ? transfers.send(1, words.data(), words.size())
                 : transfers.receive(0, words.data(), words.size());
  transfers.wait();
  for_each_mark([&](size_t i) { EXPECT_EQ(words[i], i + 1); });
}

}  // namespace
}  // namespace lockstep::test
