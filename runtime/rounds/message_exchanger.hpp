#pragma once

#include "runtime/rounds/message_buffer.hpp"

namespace lockstep {

/// The halo exchange of a round. It sends each message once to each rank that reads it, and at the same time
/// computes the minimum of one value per rank.
class MessageExchanger {
 public:
  explicit MessageExchanger(const Wiring& wiring);

  /// Collective: starts sending the exported slots of `buffer`, and this rank's `value`.
  void start_exchange(const MessageBuffer& buffer, int64_t value);
  /// Collective: fills the ghost slots of `buffer`, and returns the minimum value over all ranks.
  int64_t finish_exchange(MessageBuffer& buffer);

 private:
  struct Destination {
    HaloPlan::Peer peer;
    Array<uint32_t> filled_indices = {};  // among the slots exported to `peer`
    Array<char> packet = {};
  };

  void find_filled_exports(const MessageBuffer& buffer);
  void pack_messages(const MessageBuffer& buffer, Destination& destination) const;
  void unpack_messages(const Array<char>& packet, const HaloPlan::Peer& peer, MessageBuffer& buffer);

  const Wiring& wiring_;
  Communicator comm_;
  std::vector<Destination> destinations_;
  bool reaches_all_ranks_ = false;
  int64_t min_value_ = 0;
  Transfers transfers_;
};

}  // namespace lockstep
