// A packet holds a header, the indices of the filled slots (unless all are filled), and the messages. For
// lists it holds each list's size in bytes instead, and then all items. Each section starts at a multiple of
// 8 bytes.
#include "runtime/rounds/message_exchanger.hpp"

#include "partitions/mpi/chores.hpp"

namespace lockstep {
namespace {

struct PacketHeader {
  int64_t value;
  size_t message_count;
};

size_t pad_to_word(size_t byte_count) { return (byte_count + 7) / 8 * 8; }

/// Calls `work(size)`, with a compile-time constant for the usual sizes so that `memcpy` is inlined.
template <size_t... usual_sizes, class Work>
void specialize_size(size_t size, Work work) {
  if (!((size == usual_sizes && (work(std::integral_constant<size_t, usual_sizes>()), true)) || ...))
    work(size);
}

template <class Work>
void specialize_message_size(size_t size, Work work) {
  specialize_size<8, 16, 1, 4, 24>(size, work);
}

}  // namespace

MessageExchanger::MessageExchanger(const Wiring& wiring) : wiring_(wiring), comm_(wiring.share->comm) {
  for (const HaloPlan::Peer& peer : wiring.halo.peers) destinations_.push_back({peer});
  // Up to this many ranks, an empty packet to each rank that is no neighbour costs less than a reduction.
  constexpr int max_all_to_all_ranks = 8;
  reaches_all_ranks_ = comm_.size() <= max_all_to_all_ranks;
  for (int rank = 0; reaches_all_ranks_ && rank < comm_.size(); ++rank) {
    if (rank != comm_.rank() && !std::ranges::contains(wiring.halo.peers, rank, &HaloPlan::Peer::rank))
      destinations_.push_back({{rank, 0, 0, 0, 0}});
  }
}

void MessageExchanger::start_exchange(const MessageBuffer& buffer, int64_t value) {
  min_value_ = value;
  if (destinations_.empty()) return;
  const Busy timer(Chore::pack);
  find_filled_exports(buffer);
  for (Destination& destination : destinations_) {
    pack_messages(buffer, destination);
    transfers_.send(destination.peer.rank, destination.packet.data(), destination.packet.size());
  }
}

int64_t MessageExchanger::finish_exchange(MessageBuffer& buffer) {
  if (comm_.size() == 1) return min_value_;
  buffer.packets.resize(destinations_.size());
  for (size_t i = 0; i < destinations_.size(); ++i) {
    Transfers::receive_unsized(destinations_[i].peer.rank, buffer.packets[i]);
    unpack_messages(buffer.packets[i], destinations_[i].peer, buffer);
  }
  if (!destinations_.empty()) transfers_.wait();
  return reaches_all_ranks_ ? min_value_ : comm_.min(min_value_);
}

void MessageExchanger::find_filled_exports(const MessageBuffer& buffer) {
  const bool is_dense = !buffer.is_listed() || 4 * buffer.count_sent() > wiring_.halo.exported.size();
  for (Destination& destination : destinations_) {
    const auto slots =
        wiring_.halo.exports_to(destination.peer).first(is_dense ? destination.peer.exports : 0);
    destination.filled_indices.resize(slots.size());
    size_t count = 0;
    for (uint32_t index = 0; index < slots.size(); ++index) {
      destination.filled_indices[count] = index;
      count += buffer.present[slots[index]] == Presence::sent ? 1 : 0;
    }
    destination.filled_indices.resize(count);
  }
  if (is_dense) return;
  for (const MessageBuffer::Sender& sender : buffer.threads) {
    for (const LocalId slot : sender.slots.items()) {
      if (slot < wiring_.first_exported) continue;
      for (const auto [peer, index] : wiring_.exports[slot - wiring_.first_exported])
        destinations_[peer].filled_indices.push_back(index);
    }
  }
}

void MessageExchanger::pack_messages(const MessageBuffer& buffer, Destination& destination) const {
  const MessageType& type = buffer.type;
  const auto slots = wiring_.halo.exports_to(destination.peer);
  const size_t count = destination.filled_indices.size();
  const bool all_filled = count == slots.size();
  const size_t index_bytes = all_filled ? 0 : count * sizeof(uint32_t);
  const auto get_slot = [slots, all_filled, indices = destination.filled_indices.data()](size_t i) {
    return slots[all_filled ? i : indices[i]];
  };
  const auto get_content = [&](size_t i) { return type.serialize(buffer.get_slot(get_slot(i))); };
  size_t message_bytes = count * (type.is_list ? sizeof(size_t) : type.size);
  for (size_t i = 0; type.is_list && i < count; ++i) message_bytes += get_content(i).size();

  const PacketHeader header{min_value_, count};
  const size_t message_offset = sizeof header + pad_to_word(index_bytes);
  destination.packet.resize(message_offset + pad_to_word(message_bytes));
  char* const packet = destination.packet.data();
  std::memcpy(packet, &header, sizeof header);
  if (index_bytes > 0) std::memcpy(packet + sizeof header, destination.filled_indices.data(), index_bytes);
  char* const messages = packet + message_offset;
  if (!type.is_list) {
    return specialize_message_size(type.size, [=, source = buffer.get_slot(0)](auto size) {
      for (size_t i = 0; i < count; ++i) std::memcpy(messages + i * size, source + get_slot(i) * size, size);
    });
  }
  char* items = messages + count * sizeof(size_t);
  for (size_t i = 0; i < count; ++i) {
    const std::span<const char> content = get_content(i);
    reinterpret_cast<size_t*>(messages)[i] = content.size();
    items = std::ranges::copy(content, items).out;
  }
}

void MessageExchanger::unpack_messages(const Array<char>& packet, const HaloPlan::Peer& peer,
                                       MessageBuffer& buffer) {
  const Busy timer(Chore::pack);
  const MessageType& type = buffer.type;
  PacketHeader header{};
  std::memcpy(&header, packet.data(), sizeof header);
  min_value_ = std::min(min_value_, header.value);
  const size_t count = header.message_count;
  const bool all_filled = count == peer.ghosts;
  const auto* const indices = reinterpret_cast<const uint32_t*>(packet.data() + sizeof header);
  const char* const messages =
      packet.data() + sizeof header + (all_filled ? 0 : pad_to_word(count * sizeof(uint32_t)));

  LocalId* const ghosts = buffer.ghosts.end();
  Presence* const present = buffer.present.data() + wiring_.own_slots;
  for (size_t i = 0, first_ghost = peer.first_ghost; i < count; ++i) {
    ghosts[i] = local_id(first_ghost + (all_filled ? i : indices[i]));
    present[ghosts[i]] = Presence::sent;
  }
  buffer.ghosts.set_end(ghosts + count);

  char* const slots = buffer.get_slot(wiring_.own_slots);
  if (type.is_list) {
    const char* items = messages + count * sizeof(size_t);
    for (size_t i = 0; i < count; ++i) {
      const size_t byte_count = reinterpret_cast<const size_t*>(messages)[i];
      type.deserialize({items, byte_count}, slots + ghosts[i] * type.size);
      items += byte_count;
    }
  } else if (all_filled) {
    std::copy_n(messages, count * type.size, slots + peer.first_ghost * type.size);
  } else {
    specialize_message_size(type.size, [=](auto size) {
      for (size_t i = 0; i < count; ++i) std::memcpy(slots + ghosts[i] * size, messages + i * size, size);
    });
  }
}

}  // namespace lockstep
