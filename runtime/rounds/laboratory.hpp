#pragma once

#include "runtime/rounds/inbox.hpp"
#include "runtime/rounds/run.hpp"

namespace lockstep {

class Laboratory;

/// Where one thread's nodes take their turns in a laboratory, one after another.
class alignas(64) Bench {
 public:
  /// Where a round's messages lie.
  struct Post {
    const MessageBuffer& buffer;
    const LocalId* slots;  // that each port reads
    LocalId silent_slot;
    Direction listens_on;
  };

  explicit Bench(Laboratory& laboratory) : laboratory_(laboratory) {}

  /// Numbers the node's ports and silences those whose message does not arrive. Returns `mailed` in
  /// the new numbers.
  PortList seat(LocalId node, int64_t round, PortList mailed, const Post& post);

  // All of these concern the seated node.
  const LocalId* slots() const { return slots_.data(); }
  size_t true_port(size_t port) const { return true_ports_.empty() ? port : true_ports_[port]; }
  bool link_up(size_t place) const;
  /// False if the node has crashed.
  bool begin_turn();
  /// It sent a message on the ports from place `first` up to `last` that `along` includes.
  void note_sent(size_t first, size_t last, Direction along, const MessageType& type, const void* message);

 private:
  friend Laboratory;
  void order_by_content(const Post& post);

  Laboratory& laboratory_;
  LocalId node_{};
  int64_t round_ = 0;
  std::vector<LocalId> slots_;        // valid for the ports that `seat` returned
  std::vector<uint32_t> true_ports_;  // empty if the ports keep their numbers
  std::vector<uint64_t> contents_;
  std::vector<Meter::Field> fields_;
  int64_t active_nodes_ = 0;
  RoundTally sent_;
  std::vector<LoggedMessage> log_;
};

/// All that a run may do besides delivering and counting: faults, renumbered ports, a trace, split messages.
/// It is the same for every program, and lasts through a chain.
class Laboratory {
 public:
  static bool is_needed(const RunOptions& options);
  Laboratory(const Share& share, const RunOptions& options);
  Laboratory(const Laboratory&) = delete;
  Laboratory& operator=(const Laboratory&) = delete;

  Bench& bench(int thread) { return benches_[thread]; }
  const FaultPlan& faults() const { return faults_; }

  /// All ranks end the same rounds.
  void end_round(int64_t round);
  /// Collective. If messages are split, `ledger` becomes that of the pieces.
  Observations finish(Ledger& ledger) &&;

 private:
  friend Bench;
  void shuffle_ports();
  void total_rounds();
  void count_pieces(Ledger& ledger) const;

  const Share& share_;
  const RunOptions& options_;
  int64_t bandwidth_;
  FaultPlan faults_;
  Array<uint32_t> shuffled_ports_;
  std::vector<Bench> benches_;
  Observations seen_;
};

}  // namespace lockstep
