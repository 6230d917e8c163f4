#pragma once
// The round model as a textbook has it: one node at a time, a mailbox per port, no MPI and no shortcuts.

#include <map>
#include <set>

#include "partitions/graph/graph.hpp"
#include "partitions/support/random.hpp"
#include "runtime/rounds/run_rounds.hpp"

namespace lockstep::test {

/// The neighbour on a port of a whole graph, and its own number for that link.
inline std::pair<size_t, size_t> far_end(const Graph& graph, size_t node, size_t port) {
  const Ports<GlobalId>& ports = graph.ports;
  const GlobalId receiver = ports.of(node)[port];
  size_t back = 0;
  while (ports.of(receiver)[back] != graph.id(node) ||
         ports.direction(ports.offsets[receiver] + back) !=
             reversed(ports.direction(ports.offsets[node] + port)))
    ++back;
  return {receiver, back};
}

template <class Message>
struct Letter {
  Message content;
  Message view() const { return content; }
};
template <class Item>
struct Letter<std::span<const Item>> {
  explicit Letter(std::span<const Item> items) : content(items.begin(), items.end()) {}
  std::vector<Item> content;
  std::span<const Item> view() const { return content; }
};

template <class Program>
class ReferenceEngine {
  using Message = typename Program::Message;
  using Mailboxes = std::vector<std::map<size_t, Letter<Message>>>;  // by node, then port

 public:
  /// `graph` is whole, on one rank.
  ReferenceEngine(const Graph& graph, const RunOptions& options)
      : graph_(graph),
        options_(options),
        wake_at_(graph.facts.nodes, 0),
        halted_(graph.facts.nodes, false),
        workspace_(graph.facts.nodes) {}

  struct Self {
    typename Program::State& state;
    ReferenceEngine& engine;
    size_t node;
    Coins own_coins;

    int64_t round() const { return engine.round_; }
    size_t degree() const { return engine.graph_.ports.degree(node); }
    double weight(size_t port) const {
      return engine.graph_.ports.weight(engine.graph_.ports.offsets[node] + port);
    }
    Direction direction(size_t port) const {
      return engine.graph_.ports.direction(engine.graph_.ports.offsets[node] + port);
    }
    auto& port_state(size_t port) {
      return engine.result_.port_states[engine.graph_.ports.offsets[node] + port];
    }
    bool link_up(size_t /*port*/) const { return true; }
    int count(Message letter) const {
      const auto shows = [&](const auto& shown) { return shown.second.view() == letter; };
      return std::min<int>(std::ranges::count_if(engine.on_show_[node], shows),
                           Program::declaration.counts_to);
    }
    size_t audience() const { return spoken_ports().size(); }
    GlobalId id() const { return engine.graph_.id(node); }
    int64_t node_count() const { return engine.graph_.facts.nodes; }
    int64_t max_degree() const { return engine.graph_.facts.max_degree; }
    bool is_source() const { return id() == engine.options_.source; }
    double input() const { return engine.options_.inputs.empty() ? 0 : engine.options_.inputs[node]; }
    Coins& coins() { return own_coins; }
    Workspace& workspace() { return engine.workspace_; }
    void contribute(int64_t value) { engine.contributed_.push_back(value); }
    int64_t total() const { return engine.total_; }
    void sleep() { engine.wake_at_[node] = never; }
    void sleep_until(int64_t later) { engine.wake_at_[node] = std::max(later, round() + 1); }
    void halt() { engine.halted_[node] = true; }

    std::vector<Received<Message>> inbox() const {
      std::vector<Received<Message>> messages;
      for (const auto& [port, letter] : engine.delivered_[node]) messages.push_back({port, letter.view()});
      return messages;
    }
    std::span<Message> messages() {
      engine.gathered_.clear();
      for (const auto& received : inbox()) engine.gathered_.push_back(received.message);
      return engine.gathered_;
    }
    Message combined() const {
      Message result = Program::Combine::neutral;
      for (auto [port, message] : inbox()) {
        if constexpr (WeighsMessages<Program>) message = Program::across(message, weight(port));
        result = Program::Combine::of(result, message);
      }
      return result;
    }
    bool has_mail() const {
      if constexpr (Combining<Program>) return combined() != Program::Combine::neutral;
      return !inbox().empty();
    }

    void broadcast(const Message& message) {
      for (const size_t port : spoken_ports()) send(port, message);
    }
    void send(size_t port, const Message& message) {
      Meter meter(node_count());
      if constexpr (Program::declaration.network == Network::stone_age) {
        meter.integer(static_cast<uint64_t>(message), Program::declaration.letters - 1);
      } else {
        Program::measure(meter, message);
      }
      engine.ledger_ += {.messages = 1, .bits = meter.bits(), .max_message_bits = meter.bits()};
      engine.ledger_.rounds = round() + 1;
      const auto [receiver, back] = far_end(engine.graph_, node, port);
      engine.posted_[receiver].emplace(back, Letter<Message>{message});
    }

    std::vector<size_t> spoken_ports() const {
      std::vector<size_t> ports;
      for (size_t port = 0; port < degree(); ++port) {
        if (includes(Program::declaration.sends_along, direction(port))) ports.push_back(port);
      }
      return ports;
    }
  };

  RunResult<Program> run(const Program& program) {
    auto& states = result_.states;
    states.assign(wake_at_.size(), {});
    result_.port_states.assign(graph_.ports.neighbours.size(), {});
    if constexpr (Chained<Program>) {
      const auto earlier =
          ReferenceEngine<typename Program::Before>(graph_, options_).run(program_before(program));
      result_.ledger = earlier.ledger;
      result_.clock = earlier.clock;
      ++result_.ledger.collectives;
      for (size_t node = 0; node < states.size(); ++node) states[node] = Program::start(earlier.states[node]);
      if constexpr (requires { Program::start(earlier.port_states[0]); }) {
        for (size_t port = 0; port < earlier.port_states.size(); ++port)
          result_.port_states[port] = Program::start(earlier.port_states[port]);
      }
      if (!earlier.finished) return result_;
    }
    const uint64_t coin_key = random_key(options_.seed, "coins") + result_.ledger.collectives;
    posted_ = on_show_ = Mailboxes(states.size());
    bool going = true;
    for (; going && result_.clock + round_ <= options_.max_rounds; ++round_) {
      delivered_ = std::exchange(posted_, Mailboxes(states.size()));
      going = false;
      for (size_t node = 0; node < states.size(); ++node) {
        if constexpr (Program::declaration.network == Network::stone_age) {
          for (const auto& [port, letter] : delivered_[node]) on_show_[node].insert_or_assign(port, letter);
        }
        Self self{states[node], *this, node, Coins(hash_of(coin_key, round_), node)};
        if (!halted_[node] && (wake_at_[node] <= round_ || self.has_mail())) {
          wake_at_[node] = round_ + 1;
          program.round(self);
        }
        going |= !halted_[node] && wake_at_[node] != never;
      }
      going |= ledger_.rounds == round_ + 1;
      do_collective();
    }
    if (ledger_.rounds > 0) result_.ledger.rounds = result_.clock;
    result_.ledger += ledger_;
    result_.clock += round_ - 1;
    result_.finished = !going;
    return result_;
  }

 private:
  void do_collective() {
    using Kind = typename CollectiveOf<Program>::Type;
    const std::vector<int64_t> values = std::exchange(contributed_, {});
    total_ = 0;
    if (values.empty()) return;
    ++ledger_.collectives;
    if constexpr (std::is_same_v<Kind, DistinctCount>) {
      total_ = std::ssize(std::set(values.begin(), values.end()));
    } else {
      total_ = std::accumulate(values.begin(), values.end(), Kind::neutral, Kind::of);
    }
  }

  const Graph& graph_;
  RunOptions options_;
  std::vector<int64_t> wake_at_;
  std::vector<bool> halted_;
  Workspace workspace_;
  std::vector<Message> gathered_;
  Mailboxes delivered_;
  Mailboxes posted_;
  Mailboxes on_show_;  // in the Stone Age, the last letter on each port
  RunResult<Program> result_;
  std::vector<int64_t> contributed_;
  int64_t total_ = 0;
  int64_t round_ = 0;
  Ledger ledger_;
};

}  // namespace lockstep::test
