#pragma once

#include "runtime/events/network.hpp"
#include "runtime/rounds/node.hpp"

namespace lockstep {

template <class Program>
class EventEngine;

/// All that an asynchronous program can see and do: one node, at one event. It has no clock.
template <class Program>
class EventNode : public Identity<Program> {
  using Message = typename Program::Message;

 public:
  typename Program::State& state;

  size_t degree() const { return engine_.share_.ports.degree(node_); }
  double weight(size_t port) const { return engine_.share_.ports.weight(checked(port)); }
  Direction direction(size_t port) const { return engine_.share_.ports.direction(checked(port)); }
  auto& port_state(size_t port)
    requires WithPortState<Program>
  {
    return engine_.states_.port_states[checked(port)];
  }
  /// Private randomness, fresh at every event.
  Coins& coins() {
    if (!coins_)
      coins_.emplace(hash_of(engine_.coin_key_, engine_.tosses_[node_]++), engine_.share_.ids[node_]);
    return *coins_;
  }

  void send(size_t port, const Message& message)
    requires(Program::declaration.per_port)
  {
    checked(port);
    post(port, message);
  }
  void broadcast(const Message& message) {
    for (size_t port = 0; port < degree(); ++port) {
      if (includes(Program::declaration.sends_along, direction(port))) post(port, message);
    }
  }
  /// The program's `wake` is called after that many ticks, or after the least delay if that is longer.
  void wake_after(int64_t ticks) { engine_.network_.wake_after(ticks); }
  /// For good; later messages to it are counted and ignored.
  void halt() { engine_.halted_[node_] = 1; }

 private:
  friend EventEngine<Program>;

  EventNode(EventEngine<Program>& engine, LocalId node)
      : Identity<Program>(engine.share_, engine.options_, engine.share_.facts.nodes, node),
        state(engine.states_.states[node]),
        engine_(engine),
        node_(node) {}

  size_t checked(size_t port) const {
    if (port >= degree()) detail::refuse("it used a port that it does not have");
    return engine_.share_.ports.offsets[node_] + port;
  }

  void post(size_t port, const Message& message) {
    Meter meter(engine_.share_.facts.nodes);
    Program::measure(meter, message);
    if (meter.bits() > engine_.bit_limit_) detail::refuse_message(meter.bits(), port, engine_.bit_limit_);
    engine_.network_.send(port, serialize_message(message), meter.bits());
  }

  EventEngine<Program>& engine_;
  LocalId node_;
  std::optional<Coins> coins_;
};

/// Runs a program that has `begin(self)`, `receive(self, port, message)` and, if it sets timers,
/// `wake(self)`.
template <class Program>
class EventEngine {
 public:
  EventEngine(const Wiring& by_port, const RunOptions& options, ProgramStates<Program>& states)
      : share_(*by_port.share),
        options_(options),
        states_(states),
        network_(by_port, options, options.asynchrony.budget_for(share_.facts)) {}

  /// Collective.
  RunSummary run(const Program& program) && {
    const auto handle = [&](const Event& event, std::span<const char> content) {
      if (halted_[event.node] != 0) return;
      EventNode<Program> self(*this, event.node);
      if (event.port == Event::beginning) return program.begin(self);
      if (event.port != Event::timer)
        return program.receive(self, event.port, deserialize_message<typename Program::Message>(content));
      if constexpr (requires { program.wake(self); }) program.wake(self);
    };
    const bool finished = network_.run(handle, [] { return true; });
    return {.ledger = network_.ledger(),
            .finished = finished,
            .observed = network_.observations(),
            .timing = network_.timing()};
  }

 private:
  friend EventNode<Program>;

  const Share& share_;
  const RunOptions& options_;
  ProgramStates<Program>& states_;
  EventNetwork network_;
  const int64_t bit_limit_ = options_.bit_limit(Program::declaration, share_.facts.nodes);
  const uint64_t coin_key_ = random_key(options_.seed, "coins");
  Array<uint8_t> halted_ = Array<uint8_t>(share_.owned, 0);
  Array<uint32_t> tosses_ = Array<uint32_t>(share_.owned, 0);
};

}  // namespace lockstep
