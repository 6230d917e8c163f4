#include "support/program_suite.hpp"

namespace lockstep::test {
namespace {

struct AnyNumber {
  using Output = int64_t;
  static Verdict check(const Question& /*question*/, std::span<const Output> /*answer*/) { return {}; }
};

template <class Program>
Candidate candidate() {
  return candidate_of<Program>(algorithm_of<Program>());
}

struct Digest {
  using Problem = AnyNumber;
  struct State {
    uint64_t heard = 0;
  };
  static int64_t output(const State& state) { return static_cast<int64_t>(state.heard); }
};

/// Sends at random, sleeps at random, and hashes all that it hears.
template <bool by_port, Direction along>
struct Chatter : Digest {
  static constexpr Declaration declaration{.sends_along = along, .per_port = by_port};
  using Message = uint32_t;
  using Collective = Least<int64_t>;
  static void measure(Meter& meter, Message message) { meter.integer(message, 999); }

  void round(auto& self) const {
    self.state.heard = hash_of(self.state.heard, self.round(), self.total());
    for (const auto [port, message] : self.inbox())
      self.state.heard = hash_of(self.state.heard, port, message);
    for (const Message message : self.messages()) self.state.heard = hash_of(self.state.heard, message);
    if (self.round() > 25) return self.halt();
    if (self.coins().chance(0.01)) self.contribute(static_cast<int64_t>(self.coins().below(1000)));
    // Loud and quiet rounds in turn make the engine both pull and push.
    const bool speaks = self.coins().chance(self.round() % 6 == 0 ? 0.9 : 0.03);
    if (speaks && (!by_port || self.coins().chance(0.5))) {
      self.broadcast(static_cast<Message>(self.coins().below(1000)));
    } else if constexpr (by_port) {
      if (speaks && self.degree() > 0) self.send(self.coins().below(self.degree()), 7);
    }
    const uint64_t mood = self.coins().below(10);
    if (mood < 4) self.sleep();
    if (mood > 4) self.sleep_until(self.round() + static_cast<int64_t>(mood) - 4);
  }
};

/// The same with a sum, which may come to nothing and then wakes no one.
struct Adder : Digest {
  static constexpr Declaration declaration{};
  using Message = int64_t;
  using Combine = Sum<int64_t>;
  static void measure(Meter& meter, Message message) { meter.word(message); }

  void round(auto& self) const {
    self.state.heard = hash_of(self.state.heard, self.round(), self.combined());
    if (self.round() < 20 && self.coins().chance(self.round() % 5 == 0 ? 0.9 : 0.15))
      self.broadcast(static_cast<int64_t>(self.coins().below(3)) - 1);
    self.round() < 15 && self.coins().chance(0.5) ? self.sleep_until(self.round() + 4) : self.sleep();
  }
};

/// Lists of any length, a different one on each port.
struct Lister : Digest {
  static constexpr Declaration declaration{.network = Network::local, .per_port = true};
  using Message = std::span<const uint8_t>;
  static void measure(Meter& meter, Message list) { meter.integer(0, list.size()); }

  void round(auto& self) const {
    for (const auto [port, list] : self.inbox()) {
      for (const uint8_t item : list) self.state.heard = hash_of(self.state.heard, port, item);
    }
    if (self.round() == 3) return self.halt();
    for (size_t port = 0; port < self.degree(); ++port)
      self.send(port, std::vector<uint8_t>(self.coins().below(4), static_cast<uint8_t>(port)));
  }
};

/// Goes on from where Lister stopped, and remembers what each port last said.
struct Rememberer : Digest {
  static constexpr Declaration declaration{};
  using Before = Lister;
  using Message = uint64_t;
  struct PortState {
    uint64_t last = 1;
  };
  static State start(const State& earlier) { return earlier; }
  static void measure(Meter& meter, Message message) { meter.word(message); }

  void round(auto& self) const {
    for (const auto [port, message] : self.inbox())
      self.state.heard = hash_of(self.state.heard, std::exchange(self.port_state(port).last, message));
    if (self.round() == 4) return self.halt();
    if (self.coins().chance(0.5)) self.broadcast(self.state.heard);
  }
};

struct Counter {
  static constexpr Declaration declaration{.network = Network::stone_age, .letters = 3, .counts_to = 2};
  using Problem = AnyNumber;
  using Message = int;
  struct State {
    uint8_t turns = 0;
    uint8_t heard = 0;
  };
  static int output(const State& state) { return state.heard; }

  void round(auto& self) const {
    self.state.heard = hash_of(self.state.heard, self.count(0), self.count(1), self.count(2)) % 256;
    if (++self.state.turns == 9) return self.halt();
    if (self.coins().chance(0.3)) self.broadcast(self.state.heard % 3);
    if (self.coins().chance(0.3)) self.sleep();
  }
};

TEST(Engine, ChainsAndKeepsPortStatesAsTheReference) { expect_reference_results(candidate<Rememberer>()); }
TEST(Engine, CountsLettersAsTheReference) { expect_reference_results(candidate<Counter>()); }
TEST(Engine, BroadcastsAsTheReference) {
  expect_reference_results(candidate<Chatter<false, Direction::in>>());
}
TEST(Engine, SendsByPortAsTheReference) {
  expect_reference_results(candidate<Chatter<true, Direction::out>>());
}
TEST(Engine, CombinesAsTheReference) { expect_reference_results(candidate<Adder>()); }
TEST(Engine, CarriesListsAsTheReference) { expect_reference_results(candidate<Lister>()); }

TEST(Synchronisers, RunAnyProgramUnchanged) {
  expect_the_same_when_synchronised(candidate<Adder>());
  expect_the_same_when_synchronised(candidate<Rememberer>());
  expect_the_same_when_synchronised(candidate<Counter>());
}

TEST(Engine, PushesTheSameOnAnyNumberOfThreads) {
  // Large enough for every thread to keep some nodes, and for a quiet round to be shared out.
  const Share share = share_of(world(), fmt::format("gnm:n={0},m={0}0", 30000 * world().size()), "block");
  const Wiring wiring = Wiring::for_broadcasts(share);
  const auto digest = [&](const auto& program, int threads) {
    const Threads scope(threads);
    return digest_of(share, answer_of(share, run_rounds(wiring, program, {.max_rounds = 4})));
  };
  EXPECT_EQ(digest(Adder(), 3), digest(Adder(), 1));
  EXPECT_EQ(digest(Chatter<false, Direction::in>(), 3), digest(Chatter<false, Direction::in>(), 1));
}

TEST(Arrivals, ShowAHubOnlyThePortsWithMailWhileTheyAreFew) {
  const Share share = share_of({}, "star:n=200", "block");
  const auto hub = local_id(std::ranges::find(share.ids, global_id(0)) - share.ids.begin());
  for (const Wiring& wiring : {Wiring::for_broadcasts(share), Wiring::for_ports(share)}) {
    Arrivals arrivals(wiring);
    for (int round = 0; round < 20; ++round) arrivals.expect(true);
    ASSERT_TRUE(arrivals.is_on());
    const auto shown_after = [&](const std::vector<size_t>& ports) {
      const auto& slots = wiring.port_slots.empty() ? share.ports.neighbours : wiring.port_slots;
      for (const size_t port : ports) arrivals.note(hub, slots[share.ports.offsets[hub] + port]);
      std::vector<uint32_t> room;
      const PortList list = arrivals.take(hub, room);
      std::vector<size_t> shown(list.count);
      for (size_t i = 0; i < list.count; ++i) shown[i] = list[i];
      return shown;
    };
    EXPECT_THAT(shown_after({150, 3, 198}), testing::ElementsAre(3, 150, 198));
    EXPECT_THAT(shown_after(std::vector<size_t>(50, 7)), testing::SizeIs(199));
    EXPECT_THAT(shown_after({}), testing::IsEmpty());
  }
}

template <class Act>
struct Scripted : Digest {
  static constexpr Declaration declaration{.knows = {.id = true}, .per_port = true};
  struct Message {
    int64_t id;
    int words;
  };
  static void measure(Meter& meter, Message message) {
    meter.id(message.id);
    for (int i = 0; i < message.words; ++i) meter.word(0.0);
  }
  void round(auto& self) const { Act()(self); }
};

template <class Act>
auto run_script(Act /*act*/, const RunOptions& options = {}) {
  const Share share = share_of(world(), "ring:n=6");
  return run_rounds(Wiring::for_broadcasts(share), Scripted<Act>(), options);
}

/// The failure when nodes 2 and up do `deed` after the first round.
template <class Deed>
std::string failure_of(Deed /*deed*/, const RunOptions& options = {}) {
  try {
    run_script(
        [](auto& self) {
          if (self.round() == 1 && self.id() >= 2) Deed()(self);
          if (self.round() == 1) self.halt();
        },
        options);
  } catch (const NodeFailure& failure) {
    return fmt::format("{} {} {}", int64_t{failure.node}, failure.round, failure.what());
  }
  return "none";
}

TEST(Engine, EnforcesCongest) {
  const auto wide = [](auto& self) { self.send(1, {0, 1}); };
  EXPECT_EQ(failure_of(wide),
            "2 2 CONGEST violation: a message of 67 bits on port 1 exceeds the bandwidth of 64 bits");
  EXPECT_EQ(failure_of(wide, {.bandwidth = 67}), "none");
  EXPECT_EQ(failure_of(wide, {.network = Network::local}), "none");
}

TEST(Engine, ReportsTheFirstFailureOnEveryRank) {
  EXPECT_EQ(failure_of([](auto& self) { self.broadcast({6, 0}); }),
            "2 2 it sent 6 in a field declared to hold 0..5");
  EXPECT_THAT(failure_of([](auto& self) { self.send(2, {}); }), HasSubstr("a port that it does not have"));
  EXPECT_THAT(failure_of([](auto& self) {
                self.broadcast({});
                self.send(0, {});
              }),
              HasSubstr("two messages on one port"));
  EXPECT_EQ(failure_of([](auto& /*self*/) { throw std::logic_error("mine"); }), "2 1 mine");
  EXPECT_THAT(failure_of([](auto& /*self*/) { throw 7; }), HasSubstr("2 1 it threw something"));
}

TEST(Engine, SleepingIsFree) {
  const auto result = run_script([](auto& self) {
    constexpr int64_t late = int64_t{1} << 50;
    if (self.round() == late) self.broadcast({});
    self.id() == 4 && self.round() != late ? self.sleep_until(late) : self.halt();
  });
  EXPECT_TRUE(result.finished);
  EXPECT_EQ(result.ledger,
            (Ledger{.rounds = (int64_t{1} << 50) + 1, .messages = 2, .bits = 6, .max_message_bits = 3}));
}

TEST(Engine, StopsAtTheRoundCap) {
  const auto five_rounds = [](auto& self) { self.round() < 5 ? self.broadcast({}) : self.halt(); };
  EXPECT_TRUE(run_script(five_rounds, {.max_rounds = 5}).finished);
  EXPECT_FALSE(run_script(five_rounds, {.max_rounds = 4}).finished);
}

// What a program did not declare, it cannot ask.
template <class Self>
concept AsksId = requires(Self self) { self.id(); };
template <class Self>
concept AsksNodeCount = requires(Self self) { self.node_count(); };
template <class Self>
concept SeesTheShare = requires(Self self) { self.context_; };
static_assert(!AsksId<Node<Adder>> && !AsksNodeCount<Node<Adder>> && !SeesTheShare<Node<Adder>>);
static_assert(AsksId<Node<Scripted<int>>>);

}  // namespace
}  // namespace lockstep::test
