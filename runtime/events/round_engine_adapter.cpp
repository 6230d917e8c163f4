#include "runtime/events/round_engine_adapter.hpp"

#include "runtime/events/synchroniser.hpp"

namespace lockstep {

/// Lets a synchroniser run single nodes on the round engine.
class RoundEngineAdapter : Guest {
 public:
  explicit RoundEngineAdapter(RoundEngine& engine) : engine_(engine), ports_(engine.share_.ports) {}

  void run_program(const Wiring& by_port) {
    const RunOptions& options = engine_.options_;
    const Synchronised result =
        synchronise(*this, by_port, options, options.max_rounds - engine_.start_clock_);
    engine_.summary_.add_program(result.ledger, engine_.share_.comm.max(last_active_round_), result.finished);
    engine_.summary_.timing += result.timing;
  }

 private:
  Turn act(LocalId node, int64_t round, bool due, const EventList& inbox, Send send) override {
    MessageBuffer& received = *engine_.received_;
    PushPullDispatcher& dispatcher = engine_.dispatcher_;
    const LocalId* const slots = dispatcher.get_port_slots() + ports_.offsets[node];
    dispatcher.arrivals.expect(dispatcher.tracks_arrivals());
    for (const Event& event : inbox.events) {
      const LocalId slot = slots[event.port];
      if (dispatcher.arrivals.is_on()) dispatcher.arrivals.note(node, slot);
      received.type.deserialize(inbox.content_of(event), received.get_slot(slot));
      received.present[slot] = Presence::sent;
    }
    if (due) dispatcher.schedule.activity[node] = Activity::awake;
    engine_.round_ = round;
    last_active_round_ = std::max(last_active_round_, round);
    engine_.run_nodes({node < engine_.share_.interior ? Schedule::interior : Schedule::boundary, 0, 1, node});
    for (const Event& event : inbox.events) received.present[slots[event.port]] = Presence::silent;
    forward_sent_messages(node, send);
    return {dispatcher.schedule.take_next_round(node, round), std::exchange(engine_.threads_[0].failure, {})};
  }

  void forward_sent_messages(LocalId node, Send send) {
    MessageBuffer& sent = *engine_.sent_;
    const size_t first_port = ports_.offsets[node];
    for (const LocalId slot : sent.threads[0].slots.items()) {
      Meter meter(engine_.share_.facts.nodes);
      sent.type.measure(meter, sent.get_slot(slot));
      const std::span<const char> content = sent.type.serialize(sent.get_slot(slot));
      if (engine_.declaration_.per_port) {
        send(slot - first_port, content, meter.bits());
        continue;
      }
      for (size_t port = 0; port < ports_.degree(node); ++port) {
        if (includes(engine_.declaration_.sends_along, ports_.direction(first_port + port)))
          send(port, content, meter.bits());
      }
    }
    sent.clear();
  }

  RoundEngine& engine_;
  const Ports<LocalId>& ports_;
  int64_t last_active_round_ = 0;
};

void run_synchronised(RoundEngine& engine, const Wiring& by_port) {
  RoundEngineAdapter(engine).run_program(by_port);
}

}  // namespace lockstep
