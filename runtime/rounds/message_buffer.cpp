#include "runtime/rounds/message_buffer.hpp"

namespace lockstep {

MessageBuffer::MessageBuffer(const Wiring& wiring, const MessageType& message_type)
    : type(message_type),
      present(wiring.slots() + 1, Presence::silent),
      ghosts(wiring.halo.ghosts),
      own_slot_count_(wiring.own_slots),
      storage_(present.size() * type.size) {
  for (int thread = 0; thread < thread_count(); ++thread)
    threads.emplace_back(SlotList(own_slot_count_), std::make_unique<std::pmr::monotonic_buffer_resource>());
}

MessageBuffer::~MessageBuffer() = default;

void MessageBuffer::clear() {
  const bool is_dense = !is_listed() || 64 * (count_sent() + ghosts.size()) > present.size();
  if (is_dense) std::ranges::fill(present, Presence::silent);
  const auto clear_list = [&](SlotList& list, size_t first_slot) {
    for (const LocalId slot : list.items().first(is_dense ? 0 : list.size()))
      present[first_slot + slot] = Presence::silent;
    list.clear();
  };
  for (Sender& sender : threads) {
    clear_list(sender.slots, 0);
    if (type.is_list) sender.list_items->release();
  }
  clear_list(ghosts, own_slot_count_);
}

}  // namespace lockstep
