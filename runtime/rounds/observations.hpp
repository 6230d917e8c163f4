#pragma once

#include <string>
#include <vector>

#include "partitions/graph/ids.hpp"
#include "partitions/support/array.hpp"
#include "runtime/ledger.hpp"

namespace lockstep {

/// The messages that travelled in a round, and the nodes that acted once they had arrived.
struct RoundTally {
  int64_t round = 0;
  int64_t active_nodes = 0;
  int64_t messages = 0;
  int64_t bits = 0;
  int64_t lost = 0;
  int64_t pieces = 0;  // what the messages would be if split at the bandwidth
  int64_t max_message_bits = 0;

  RoundTally& operator+=(const RoundTally& other) {
    active_nodes += other.active_nodes;
    messages += other.messages;
    bits += other.bits;
    lost += other.lost;
    pieces += other.pieces;
    max_message_bits = std::max(max_message_bits, other.max_message_bits);
    return *this;
  }
  bool operator==(const RoundTally&) const = default;
};

/// What was sent on one port.
struct Load {
  int64_t messages = 0;
  int64_t bits = 0;
};

struct LoggedMessage {
  int64_t round;
  GlobalId sender;
  GlobalId receiver;
  Direction at_sender;
  int64_t bits;
  bool lost;
  std::string fields;  // as `measure` lists them
};

/// What a run on an asynchronous network took.
struct Timing {
  int64_t ticks = 0;
  int64_t events = 0;
  Ledger overhead = {};  // a synchroniser's, on top of the program's own ledger

  Timing& operator+=(const Timing& next) {
    ticks += next.ticks;
    events += next.events;
    overhead += next.overhead;
    return *this;
  }
  bool operator==(const Timing&) const = default;
};

/// What a run with faults, a trace or split messages saw beyond its ledger.
struct Observations {
  // The same on all ranks.
  std::vector<RoundTally> rounds;  // those in which anything happened
  int64_t lost_messages = 0;
  int64_t crashed_nodes = 0;  // by the last round

  // Of this rank's nodes, and only with a trace.
  Array<int64_t> finishing_rounds;  // the last in which each acted, or -1
  Array<Load> loads;
  std::vector<LoggedMessage> messages;  // those sent by or to the traced node
};

}  // namespace lockstep
