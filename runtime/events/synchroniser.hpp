#pragma once

#include "runtime/events/network.hpp"

namespace lockstep {

/// A synchronous program, as a synchroniser drives it: one node and round at a time.
class Guest {
 public:
  using Send = Callback<void, size_t, std::span<const char>, int64_t>;
  struct Turn {
    int64_t next_round;  // in which the node acts without mail, or `never`
    std::optional<Mishap> failure;
  };

  virtual ~Guest() = default;
  /// `inbox` holds the round's messages by their ports. A node that is not `due` acts only if they wake it.
  /// Calls `send(port, content, bits)` for each message that it sends.
  virtual Turn act(LocalId node, int64_t round, bool due, const EventList& inbox, Send send) = 0;
};

struct Synchronised {
  Ledger ledger;  // the guest's, which is what it would be in rounds
  Timing timing;
  bool finished = false;
};

/// Collective: runs the guest on an asynchronous network, up to `last_round`.
Synchronised synchronise(Guest& guest, const Wiring& by_port, const RunOptions& options, int64_t last_round);

}  // namespace lockstep
