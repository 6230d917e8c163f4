#include "runtime/learned/reactions.hpp"

#include <map>

#include "partitions/generators/generator.hpp"
#include "partitions/support/random.hpp"
#include "runtime/events/delays.hpp"
#include "support/small_models.hpp"

namespace lockstep::test {
namespace {

constexpr float patience = 2.5F;  // a node halts after its third message

float first_value(int64_t id) { return std::sin(static_cast<float>(id)); }
bool starts_alone(int64_t id) { return id % 7 == 3; }

/// A program whose result depends on the order of a node's messages.
ForwardCode order_sensitive(const EventRules& rules, bool halts) {
  return [=](const Learner& self, const Scope& /*weights*/) {
    const auto handler = [=](const Scope& /*weights*/, const NodeState& state, NodeValue message) {
      const NodeValue value = message - 0.5F * state[0];
      const NodeValue heard = state[1] + 1;
      Reaction reaction{{value, heard}, 0.75F * value + 0.125F};
      if (halts) reaction.listens = -1.0F * heard + patience;
      return reaction;
    };
    const NodeValue value = slice(self.features(), 0, 1);
    const NodeValue starts = rules.run_per_node ? self.zeros(1) + 1 : slice(self.features(), 1, 1);
    return concat(react(self, rules, starts, {{value, self.zeros(1)}, value + 1}, handler)).operation();
  };
}

/// The same program, one message at a time from one queue per run.
struct PlainSimulation {
  const Graph& graph;
  EventRules rules;
  bool halts;
  std::vector<float> states = {};
  Ledger ledger = {};

  struct Message {
    int64_t receiver;
    float value;
    int64_t hops;
    uint64_t path;
  };

  std::vector<float> run_from(const std::vector<int64_t>& starts) {
    const Delays delays(rules.delays);
    const uint64_t key = hash_of(11, 1);  // the playground's step, and the program's first coins
    std::vector<float> state;
    for (int64_t node = 0; node < graph.facts.nodes; ++node)
      state.insert(state.end(), {first_value(node), 0});
    std::multimap<std::pair<int64_t, int64_t>, Message> queue;  // equal keys stay in the order of sending
    for (const int64_t node : starts) queue.insert({{0, 0}, {node, first_value(node) + 1, 0, hash_of(node)}});
    for (int64_t left = rules.budget * (rules.budget_per_node ? graph.facts.nodes : 1);
         left > 0 && !queue.empty();) {
      const int64_t time = queue.begin()->first.first;
      const Message message = queue.extract(queue.begin()).mapped();
      const int64_t node = message.receiver;
      const bool halted = halts && state[2 * node + 1] > patience;
      left -= !halted || rules.discards_count ? 1 : 0;
      if (halted) continue;
      state[2 * node] = message.value - 0.5F * state[2 * node];
      ++state[2 * node + 1];
      if (message.hops == rules.hop_limit) continue;
      for (size_t port = graph.ports.offsets[node]; port < graph.ports.offsets[node + 1]; ++port) {
        if (graph.ports.direction(port) == Direction::in) continue;
        const int64_t receiver = graph.ports.neighbours[port];
        const uint64_t path = mix(message.path + receiver);
        queue.insert({{time + delays.draw(key, path), rules.hop_limit ? node : 0},
                      {receiver, 0.75F * state[2 * node] + 0.125F, message.hops + 1, path}});
        ++ledger.messages;
        ledger.rounds = std::max(ledger.rounds, message.hops + 1);
      }
    }
    return state;
  }

  void run() {
    std::vector<int64_t> starts;
    for (int64_t node = 0; node < graph.facts.nodes; ++node) {
      if (rules.run_per_node) append(states, std::span<const float>(run_from({node})).subspan(2 * node, 2));
      if (starts_alone(node)) starts.push_back(node);
    }
    if (!rules.run_per_node) states = run_from(starts);
  }
};

void set_inputs(Playground& ground) {
  ground.scene.graph_of.clear();
  for (size_t node = 0; node < ground.share.owned; ++node) {
    ground.scene.node_features.values[3 * node] = first_value(ground.share.ids[node]);
    ground.scene.node_features.values[3 * node + 1] = starts_alone(ground.share.ids[node]) ? 1 : 0;
  }
}

TEST(Reactions, AgreeWithOneMessageAtATime) {
  const std::vector<EventRules> limits{{.run_per_node = true, .budget = 23},
                                       {.run_per_node = true, .budget = 31, .discards_count = false},
                                       {.budget = 2, .budget_per_node = true},
                                       {.budget = 53, .discards_count = false},
                                       {.run_per_node = true, .budget = 10'000, .hop_limit = 3}};
  const std::string spec = "gnp:n=24,p=0.15";
  for (const bool directed : {false, true}) {
    const Graph whole = generate_graph({}, spec, 1, directed);
    Playground ground(share_of(world(), spec, "hash", directed));
    set_inputs(ground);
    for (EventRules rules : limits) {
      for (const char* const delays : {"constant:ticks=1", "uniform:min=2,max=5"}) {
        for (const bool halts : {false, true}) {
          SCOPED_TRACE(
              fmt::format("directed {}, budget {}, {}, halts {}", directed, rules.budget, delays, halts));
          rules.delays = delays;
          PlainSimulation expected{whole, rules, halts};
          expected.run();
          EXPECT_EQ(ground.predict(order_sensitive(rules, halts)), expected.states);
          const Ledger ledger = ground.ledger(order_sensitive(rules, halts));
          EXPECT_EQ(ledger.messages, expected.ledger.messages);
          EXPECT_EQ(ledger.rounds, expected.ledger.rounds);
        }
      }
    }
  }
}

TEST(Reactions, CountABudgetAsCollectivesAndAHopLimitAsNone) {
  Playground ground(share_of(world(), "path:n=4"));
  set_inputs(ground);
  // From node 3, these nodes act: 3; 2; 1 and 3; 0, 2 and 2. The last sends over each edge twice.
  EXPECT_EQ(ground.ledger(order_sensitive({.budget = 7}, false)),
            (Ledger{.rounds = 4, .messages = 11, .bits = 11 * 35, .collectives = 4, .max_message_bits = 70}));
  EXPECT_EQ(ground.ledger(order_sensitive({.budget = 100, .hop_limit = 4}, false)),
            (Ledger{.rounds = 4, .messages = 11, .bits = 11 * 34, .collectives = 0, .max_message_bits = 68}));
}

TEST(Reactions, CarryGradientsToTheFirstStatesAndMessages) {
  expect_sound([](const Learner& self, const Scope& outer) {
    const auto handler = [](const Scope& weights, const NodeState& state, NodeValue message) {
      const NodeValue next = tanh((weights / "next").project(concat(state[0], message), 4));
      return Reaction{{next, state[0]}, slice(state[1], 0, 2) * message};
    };
    const NodeValue h = (outer / "state").project(self.features(), 4);
    const Reaction first{{h, h}, (outer / "message").project(self.features(), 2)};
    return concat(react(self, {.run_per_node = true, .budget = 6}, self.zeros(1) + 1, first, handler))
        .operation();
  });
}

TEST(Reactions, RefuseAHandlerThatChangesAWidth) {
  const ForwardCode code = [](const Learner& self, const Scope& /*weights*/) {
    const auto widens = [](const Scope& /*weights*/, const NodeState& state, NodeValue message) {
      return Reaction{state, concat(message, message)};
    };
    return react(self, {}, self.zeros(1), {{self.zeros(2)}, self.zeros(1)}, widens)[0].operation();
  };
  EXPECT_THAT(error_of([&] { Playground(share_of(world(), "path:n=4")).predict(code); }, 1),
              HasSubstr("widths"));
}

}  // namespace
}  // namespace lockstep::test
