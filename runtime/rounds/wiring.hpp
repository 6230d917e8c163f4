#pragma once

#include "partitions/graph/share.hpp"

namespace lockstep {

/// Where messages are kept and who reads them. A message lies in a slot at its sender: one per node if it is
/// broadcast, or one per port. The ghost slots, filled by other ranks, come after the rank's own.
struct Wiring {
  struct Listener {
    LocalId node;
    uint32_t port;  // among that node's ports
  };
  struct Export {
    uint32_t peer;   // its place in the halo plan
    uint32_t index;  // among the slots that go there
  };

  const Share* share = nullptr;
  size_t own_slots = 0;
  size_t first_exported = 0;  // no slot before it is read by another rank
  HaloPlan halo;
  Lists<Export> exports;      // of the own slots from `first_exported` on
  Lists<Listener> listeners;  // of each ghost slot
  Array<LocalId> port_slots;  // with a slot per port: the slot that each port reads

  static Wiring for_broadcasts(const Share& share);
  static Wiring for_ports(const Share& share);

  size_t slots() const { return own_slots + halo.ghosts; }
};

}  // namespace lockstep
