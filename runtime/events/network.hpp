#pragma once

#include "partitions/support/threads.hpp"
#include "runtime/events/calendar.hpp"
#include "runtime/events/delays.hpp"
#include "runtime/rounds/mishap.hpp"
#include "runtime/rounds/wiring.hpp"

namespace lockstep {

/// Links that carry messages in virtual time. The ranks advance together, a window at a time.
class EventNetwork {
 public:
  using Handler = Callback<void, const Event&, std::span<const char>>;

  /// `by_port` is Wiring::for_ports. The run stops once more than `budget` events have been caused.
  EventNetwork(const Wiring& by_port, const RunOptions& options, int64_t budget);

  /// Collective: gives every node its beginning, and then its events with their contents, while any are left
  /// and on any rank `has_purpose()`. Returns false if the budget ended it.
  bool run(Handler handle, Callback<bool> has_purpose);

  // These act for the node whose event is being handled.
  void send(size_t port, std::span<const char> content, int64_t bits);
  /// No sooner than the least delay.
  void wake_after(int64_t ticks);

  /// Ends the run with this window.
  void fail(const Mishap& mishap) { keep_first(failure_, mishap); }

  // Collective, after the run.
  /// Its rounds are the longest chain of messages.
  Ledger ledger() const;
  Timing timing() const;
  Observations observations() const;

 private:
  struct Past {
    uint32_t serial = 0;
    uint32_t depth = 0;
  };

  void prefetch_for(const EventList& list, const Event& event) const;
  void happen(Event event, std::span<const char> content, Handler handle);
  void exchange();

  const Wiring& wiring_;
  const Share& share_;
  Delays delays_;
  FaultPlan faults_;
  uint64_t delay_key_;
  int64_t budget_;
  Calendar calendar_;                // in which a port is its place in the share
  Array<Past> pasts_;                // of each node
  Array<int64_t> last_arrivals_;     // on each port, if links keep their order
  std::vector<EventList> outgoing_;  // by peer; `node` holds the link's place among those that go there
  Array<char> arrived_events_;
  Array<char> arrived_words_;
  Event now_{};
  Ledger ledger_;
  Timing timing_;
  int64_t caused_ = 0;
  int64_t lost_ = 0;
  std::optional<Mishap> failure_;
};

}  // namespace lockstep
