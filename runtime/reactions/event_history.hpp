#pragma once

#include "partitions/mpi/shuffle.hpp"
#include "runtime/reactions/compiled_handler.hpp"

namespace lockstep {

/// The numbers of an asynchronous program on one rank: states and messages, and in training the record of
/// what made them, along which gradients flow back. A *seat* is one node in one run.
class EventHistory {
 public:
  explicit EventHistory(CompiledHandler& handler) : handler_(handler) {}

  /// Starts afresh from a row for each node. Node v gets seat v, and its first message is message v.
  void begin(Tile first, bool records);
  /// A further seat with the node's first state.
  uint32_t add_seat(uint32_t node);
  bool has_halted(uint32_t seat) const { return halted_[seat] != 0; }

  struct Event {
    uint32_t seat;
    uint32_t message;
  };
  /// Handles events at different seats. Their answers are consecutive messages, from the one returned.
  uint32_t handle(Pass& pass, std::span<const Event> events);
  /// Collective: sends the messages as `shuffle` says. Those that arrive are consecutive, from the one
  /// returned.
  uint32_t exchange(Shuffle shuffle, Array<uint32_t> messages);

  /// The states of the nodes' first seats.
  void write_states(Tile out);
  /// Collective: from the gradient of those states, that of the first rows and of the weights.
  void backward(Pass& pass, Tile state_gradient, Tile first_gradient);

  /// The memory that it takes at most after so many more events.
  double bytes_after(double events) const;

 private:
  struct Batch {
    size_t first_event;
    size_t events;
    uint32_t first_answer;
  };
  struct Exchange {
    size_t batches_before;
    Shuffle shuffle;
    Array<uint32_t> sent;
    uint32_t first_arrival;
  };

  uint32_t message_count() const;
  Tile states() { return {states_.data(), node_of_.size(), handler_.state_width()}; }
  Tile messages() { return {messages_.data(), message_count(), handler_.message_width()}; }
  void handle_batch(Pass& pass, std::span<const Event> events);
  void undo(Pass& pass, const Batch& batch);
  void undo(const Exchange& exchange);

  CompiledHandler& handler_;
  Tile first_;
  bool records_ = false;
  // On the way back, these two hold gradients.
  Array<float> states_;
  Array<float> messages_;
  Array<uint32_t> node_of_;  // by seat
  Array<uint8_t> halted_;

  Array<Event> events_;
  Array<float> inputs_;  // by event: the state and the message that the handler got
  std::vector<Batch> batches_;
  std::vector<Exchange> exchanges_;
  Array<float> scratch_;
};

}  // namespace lockstep
