#pragma once

#include <memory>
#include <memory_resource>

#include "runtime/rounds/message_type.hpp"
#include "runtime/rounds/slot_list.hpp"
#include "runtime/rounds/wiring.hpp"

namespace lockstep {

// An enum, because the compiler must assume that a store through a char type aliases everything.
enum class Presence : uint8_t { silent, sent };

/// The messages of one round: one per slot of the wiring, and a last slot that is always empty.
class MessageBuffer {
 public:
  struct alignas(64) Sender {
    SlotList slots;
    std::unique_ptr<std::pmr::monotonic_buffer_resource> list_items;
  };

  MessageBuffer(const Wiring& wiring, const MessageType& message_type);
  ~MessageBuffer();

  template <class Message>
  Message* get_slots() const {
    return reinterpret_cast<Message*>(slots_);
  }
  char* get_slot(size_t slot) const { return slots_ + slot * type.size; }

  /// The number of this rank's own slots that are filled.
  size_t count_sent() const {
    size_t count = 0;
    for (const Sender& sender : threads) count += sender.slots.size();
    return count;
  }
  /// Whether the threads' lists name all of the own slots that are filled.
  bool is_listed() const {
    for (const Sender& sender : threads) {
      if (!sender.slots.is_complete()) return false;
    }
    return true;
  }
  void clear();

  const MessageType& type;
  Array<Presence> present;
  std::vector<Sender> threads;
  SlotList ghosts;                       // the filled ghost slots, relative to the first ghost slot
  std::vector<Array<char>> packets;      // as received; list messages point into them
  bool empty_slots_are_neutral = false;  // for all nodes that can still act; set by CombiningDispatcher

 private:
  size_t own_slot_count_;
  Array<char> storage_;
  char* slots_ = storage_.data();
};

}  // namespace lockstep
