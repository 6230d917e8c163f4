#pragma once

#include "runtime/rounds/dispatcher.hpp"
#include "runtime/rounds/message_exchanger.hpp"
#include "runtime/rounds/mishap.hpp"

namespace lockstep {

/// What all programs of a chain share.
struct RunContext {
  const RunOptions& options;
  Laboratory* laboratory;  // null in a run without faults, traces or renumbered ports
  RunSummary& summary;     // of the programs that have run so far
};

/// Runs a designed program in synchronous rounds. A round with few messages pushes them to their receivers
/// and runs only those; in a round with many, every node pulls. No node can observe the difference.
///
/// This class is compiled once. `ProgramEngine` adds the loop over nodes, into which the program is inlined.
class RoundEngine {
 public:
  /// Collective: runs the program until it is quiescent or reaches the round cap, and updates the summary.
  void run_program();

 protected:
  /// Nodes of one region that a thread runs. Either `listed[0, count)`, which are due and have been pushed
  /// their messages, or, if `listed` is null, all of [first, first + count), which pull.
  struct NodeBatch {
    Schedule::Region region;
    int thread;
    size_t count;
    size_t first = 0;
    const LocalId* listed = nullptr;
  };

  struct alignas(64) ThreadState {
    Workspace workspace;
    Array<char> inbox_copy;    // capacity for the messages of a node of maximum degree
    Array<LocalId> due_nodes;  // of the block that is being scanned
    std::vector<uint32_t> pending_ports = {};
    Ledger ledger = {};
    int64_t previous_message_count = 0;  // `ledger.messages` before this round
    std::optional<Mishap> failure = {};
  };

  RoundEngine(const Wiring& wiring, const RunContext& context, const Declaration& declaration,
              const MessageType& type, PushPullDispatcher& dispatcher);
  virtual ~RoundEngine();

  /// The current round, counted from the start of the chain. Faults and traces use it.
  int64_t get_clock() const { return start_clock_ + round_; }
  /// Whether every port of the nodes in `region` has a message.
  bool are_all_ports_filled(Schedule::Region region) const {
    return in_flight_count_ == share_.ports.neighbours.size() &&
           (region == Schedule::interior || received_->ghosts.size() == wiring_.halo.ghosts);
  }
  /// Applies the laboratory's conditions to the ports of `node`. Returns the ports that may have a message.
  PortList apply_conditions(Bench& bench, LocalId node, PortList pending_ports) const;
  /// Called from a catch block.
  [[gnu::cold]] void record_failure(int thread, LocalId node);

  const Share& share_;
  const RunOptions& options_;
  Laboratory* const laboratory_;
  const int64_t bit_limit_;
  const uint64_t coin_key_;
  MessageBuffer* received_;
  MessageBuffer* sent_;
  std::vector<ThreadState> threads_;
  int64_t round_ = 0;
  int64_t collective_total_ = 0;
  int64_t collective_round_ = 0;  // the round in which `collective_total_` is readable

 private:
  friend class RoundEngineAdapter;

  virtual void run_nodes(const NodeBatch& batch) = 0;
  /// Collective: reduces the round's contributions. Returns nothing if no node contributed.
  virtual std::optional<int64_t> reduce_contributions() = 0;

  int64_t conclude_round();
  void run_interior(int64_t round);
  void run_boundary();
  void fill_empty_slots(bool ghosts);
  void run_due_nodes(Schedule::Region region);
  void scan_region(Schedule::Region region, bool is_pull);
  void discard_long_lists(Schedule::Region region, int thread);
  NodeFailure find_first_failure() const;

  const Wiring& wiring_;
  const Declaration& declaration_;
  PushPullDispatcher& dispatcher_;
  RunSummary& summary_;
  const int64_t start_clock_;
  std::array<MessageBuffer, 2> buffers_;
  MessageExchanger exchanger_;
  Ledger ledger_;  // rounds and collectives; the threads count the rest
  size_t in_flight_count_ = 0;
  size_t small_round_count_ = 0;
  bool is_pull_ = false;
};

}  // namespace lockstep
