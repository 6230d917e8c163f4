#pragma once
// The asynchronous model as a textbook has it: one queue of all events, no MPI and no windows.

#include <map>

#include "runtime/events/delays.hpp"
#include "support/reference_engine.hpp"

namespace lockstep::test {

template <class Program>
class ReferenceEvents {
  using Message = typename Program::Message;
  static constexpr size_t timer = ~size_t{0};

 public:
  /// `graph` is whole, on one rank.
  ReferenceEvents(const Graph& graph, const RunOptions& options)
      : graph_(graph),
        ports_(graph.ports),
        options_(options),
        delays_(options.asynchrony.delays),
        nodes_(graph.facts.nodes) {}

  struct Self {
    typename Program::State& state;
    ReferenceEvents& engine;
    size_t node;
    std::optional<Coins> own_coins = {};

    size_t degree() const { return engine.ports_.degree(node); }
    double weight(size_t port) const { return engine.ports_.weight(engine.ports_.offsets[node] + port); }
    Direction direction(size_t port) const {
      return engine.ports_.direction(engine.ports_.offsets[node] + port);
    }
    GlobalId id() const { return engine.graph_.id(node); }
    bool is_source() const { return id() == engine.options_.source; }
    double input() const { return engine.options_.inputs[node]; }
    Coins& coins() {
      const uint64_t key = random_key(engine.options_.seed, "coins");
      return own_coins ? *own_coins : own_coins.emplace(hash_of(key, engine.nodes_[node].tosses++), node);
    }
    void halt() { engine.nodes_[node].halted = true; }
    void wake_after(int64_t ticks) {
      engine.queue_[{engine.now_ + std::max(ticks, engine.delays_.least()), node, timer,
                     engine.nodes_[node].serial++}] = {};
    }
    void broadcast(const Message& message) {
      for (size_t port = 0; port < degree(); ++port) {
        if (includes(Program::declaration.sends_along, direction(port))) send(port, message);
      }
    }
    void send(size_t port, const Message& message) { engine.post(node, port, message); }
  };

  RunResult<Program> run(const Program& program) {
    result_.states.assign(nodes_.size(), {});
    for (size_t node = 0; node < nodes_.size(); ++node) {
      Self self{result_.states[node], *this, node};
      program.begin(self);
    }
    for (; !queue_.empty(); ++result_.timing.events) {
      const auto event = queue_.extract(queue_.begin());
      const auto [time, node, port, serial] = event.key();
      result_.timing.ticks = now_ = time;
      nodes_[node].depth = std::max(nodes_[node].depth, event.mapped().second);
      Self self{result_.states[node], *this, node};
      if (nodes_[node].halted) continue;
      if (port != timer) program.receive(self, port, event.mapped().first);
      if constexpr (requires { program.wake(self); }) {
        if (port == timer) program.wake(self);
      }
    }
    result_.finished = true;
    return result_;
  }

 private:
  struct Node {
    bool halted = false;
    uint64_t serial = 0;
    uint64_t tosses = 0;
    int64_t depth = 0;
    std::map<size_t, int64_t> last_arrivals;
  };

  void post(size_t sender, size_t port, const Message& message) {
    Node& node = nodes_[sender];
    Meter meter(graph_.facts.nodes);
    Program::measure(meter, message);
    result_.ledger += {.messages = 1, .bits = meter.bits(), .max_message_bits = meter.bits()};
    result_.ledger.rounds = std::max(result_.ledger.rounds, node.depth + 1);
    int64_t time = now_ + delays_.draw(hash_of(random_key(options_.seed, "delays"), node.serial), sender);
    if (options_.asynchrony.fifo) time = node.last_arrivals[port] = std::max(time, node.last_arrivals[port]);
    const auto [receiver, back] = far_end(graph_, sender, port);
    queue_[{time, receiver, back, node.serial++}] = {message, node.depth + 1};
  }

  const Graph& graph_;
  const Ports<GlobalId>& ports_;
  RunOptions options_;
  Delays delays_;
  std::vector<Node> nodes_;
  /// By time, receiver, port and the sender's count of its events; with the length of the chain.
  std::map<std::tuple<int64_t, size_t, size_t, uint64_t>, std::pair<Message, int64_t>> queue_;
  int64_t now_ = 0;
  RunResult<Program> result_;
};

}  // namespace lockstep::test
