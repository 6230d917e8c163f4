// The round clock across the programs of a chain, and link faults on that clock.
#include "runtime/rounds/run_rounds.hpp"
#include "support/helpers.hpp"

namespace lockstep::test {
namespace {

constexpr int64_t wakeup_round = 100;

/// Sends one message in round 1, and then sleeps until `wakeup_round`.
struct LongSleeper {
  static constexpr Declaration declaration{};
  using Message = int64_t;
  struct State {};

  static void measure(Meter& meter, Message message) { meter.word(message); }
  void round(auto& self) const {
    if (self.round() == 0) self.broadcast(0);
    self.round() < wakeup_round ? self.sleep_until(wakeup_round) : self.halt();
  }
};

template <bool sends>
struct AfterLongSleeper : LongSleeper {
  using Before = LongSleeper;
  struct State {
    bool has_acted = false;
  };

  static State start(const Before::State& /*previous*/) { return {}; }
  void round(auto& self) const {
    self.state.has_acted = true;
    if (sends) self.broadcast(0);
    self.halt();
  }
};

TEST(ChainClock, CountsTheSilentRoundsBeforeALaterMessage) {
  const Share share = share_of(world(), "ring:n=6");
  const Wiring wiring = Wiring::for_broadcasts(share);
  for (const Network network : {Network::congest, Network::async}) {
    EXPECT_EQ(run_rounds(wiring, AfterLongSleeper<true>(), {.network = network}).ledger.rounds,
              wakeup_round + 1);
    EXPECT_EQ(run_rounds(wiring, AfterLongSleeper<false>(), {.network = network}).ledger.rounds, 1);
  }
  EXPECT_FALSE(run_rounds(wiring, AfterLongSleeper<true>(), {.max_rounds = wakeup_round}).finished);
  EXPECT_TRUE(run_rounds(wiring, AfterLongSleeper<true>(), {.max_rounds = wakeup_round + 1}).finished);
}

TEST(ChainClock, KeepsACrashedNodeFromActingInALaterProgram) {
  const Share share = share_of(world(), "ring:n=6");
  const auto result = run_rounds(Wiring::for_broadcasts(share), AfterLongSleeper<true>(),
                                 {.faults = {.events = {{50, Faults::Kind::crash, global_id(2)}}}});
  for (size_t node = 0; node < share.owned; ++node)
    EXPECT_EQ(result.states[node].has_acted, share.ids[node] != 2);
  EXPECT_EQ(result.observed.crashed_nodes, 1);
}

/// Returns one character for each of the rounds 0 to 9: '+' if the link of a 2-node path is up, else '-'.
std::string trace_link(const std::vector<int64_t>& fail_rounds, const std::vector<int64_t>& appear_rounds) {
  Faults faults;
  for (const int64_t round : fail_rounds)
    faults.events.push_back({round, Faults::Kind::fail, global_id(0), global_id(1)});
  for (const int64_t round : appear_rounds)
    faults.events.push_back({round, Faults::Kind::appear, global_id(1), global_id(0)});
  const Share share = share_of({}, "path:n=2");
  const FaultPlan plan(share, faults, 0);
  std::string trace;
  for (int64_t round = 0; round < 10; ++round) {
    trace += plan.link_up(0, round) ? '+' : '-';
    EXPECT_EQ(plan.link_up(1, round), plan.link_up(0, round));
    EXPECT_EQ(plan.changes_in(round).size(), round > 0 && trace[round] != trace[round - 1] ? 2 : 0);
  }
  return trace;
}

TEST(LinkFaults, ApplyEveryListedOutage) {
  EXPECT_EQ(trace_link({6, 2}, {4, 9}), "++--++---+");
  EXPECT_EQ(trace_link({3, 8}, {1, 5}), "-++--+++--");
  EXPECT_EQ(trace_link({2, 4}, {4, 7}), "++-----+++");
  EXPECT_EQ(trace_link({2, 3}, {}), "++--------");
  EXPECT_EQ(trace_link({0}, {5}), "-----+++++");
  EXPECT_EQ(trace_link({5}, {0}), "+++++-----");
  EXPECT_EQ(trace_link({5}, {5}), "----------");
}

}  // namespace
}  // namespace lockstep::test
