#include "runtime/walkers/walk_engine.hpp"

#include "partitions/mpi/job_memory.hpp"
#include "partitions/support/log.hpp"
#include "partitions/support/threads.hpp"

namespace lockstep {

WalkEngine::WalkEngine(const Share& share, WalkRule rule, uint64_t seed)
    : share_(share), rule_(std::move(rule)), key_(random_key(seed, "walkers")) {
  const Array<RemoteRow> homes = homes_of(share.comm, share.owned, share.halo);
  const size_t most_exits = share.ports.neighbours.size();
  exit_ids_.items.reserve(most_exits);
  exits_.reserve(most_exits);
  for (size_t node = 0; node < share.owned; ++node) {
    for (size_t port = share.ports.offsets[node]; port < share.ports.offsets[node + 1]; ++port) {
      if (!includes(share.ports.direction(port), Direction::out)) continue;
      exit_ids_.items.push_back(share.ids[share.ports.neighbours[port]]);
      exits_.push_back(homes[share.ports.neighbours[port]]);
    }
    exit_ids_.close_list();
  }
  if (!rule_.reads_exits_of_previous) return;
  exit_ids_ = lists_with_ghosts(share.halo, std::move(exit_ids_));
  for (size_t ghost = share.owned; ghost < share.with_ghosts(); ++ghost)
    ghost_with_id_[share.ids[ghost]] = static_cast<uint32_t>(ghost);
}

Ledger WalkEngine::set_up() const {
  const Communicator& comm = share_.comm;
  const int64_t id = id_bits(share_.facts.nodes);
  const int64_t messages = comm.sum<int64_t>(std::ssize(exits_));
  if (messages == 0) return {};
  Ledger ledger{.rounds = 1, .messages = messages, .bits = messages * id, .max_message_bits = id};
  if (!rule_.reads_exits_of_previous) return ledger;
  int64_t ids = 0;
  int64_t most = 0;
  for (size_t node = 0; node < share_.owned; ++node) {
    const int64_t exits = std::ssize(exit_ids_[node]);
    ids += exits * exits;
    most = std::max(most, exits);
  }
  return ledger += {.rounds = 1,
                    .messages = messages,
                    .bits = comm.sum(ids) * id,
                    .max_message_bits = comm.max(most) * id};
}

class WalkEngine::Run {
 public:
  Run(const WalkEngine& engine, const WalkPlan& plan)
      : engine_(engine),
        share_(engine.share_),
        comm_(share_.comm),
        plan_(plan),
        loads_(engine.exits_.size(), {0, 0}) {
    require_fit();
    if (plan.goal == WalkPlan::Goal::cover) visited_.resize(plan.walks * share_.owned);
    if (plan.records_paths) {
      const Ranges rows = Ranges::even(comm_, plan.walks);
      const auto width = static_cast<size_t>(plan.steps + 1);
      outcome_.paths = {rows, width, Array<int64_t>(rows.count() * width, no_node)};
    }
  }

  WalkOutcome to_end() && {
    start();
    Progress progress("step", plan_.steps);
    for (int64_t step = 0;; ++step) {
      if (plan_.records_paths) record(step);
      if (plan_.goal == WalkPlan::Goal::cover) count_new_nodes();
      std::erase_if(tokens_, [&](const Token& token) { return ends_here(token, step); });
      if (!comm_.any(!tokens_.empty())) break;
      hop(step);
      outcome_.ledger.rounds = step + 1;
      constexpr int64_t steps_per_look_at_clock = 64;
      if (step % steps_per_look_at_clock == 0 && progress.due()) progress.show(step, "");
    }
    Ledger& ledger = outcome_.ledger;
    for (int64_t* const count : {&ledger.messages, &outcome_.steps, &outcome_.stuck, &outcome_.out_of_steps})
      *count = comm_.sum(*count);
    ledger.bits = outcome_.steps * token_bits();
    ledger.max_message_bits = comm_.max<int64_t>(heaviest_load_) * token_bits();
    return std::move(outcome_);
  }

 private:
  struct Token {
    int64_t walk;  // counted from the plan's first
    GlobalId previous;
    int64_t distinct;  // nodes so far
    uint32_t node;
    uint32_t previous_node;  // its place in this rank's share
  };
  /// How many walkers last crossed an exit in one round.
  struct Load {
    uint32_t round;
    uint32_t walkers;
  };

  /// A walker is its number, and for a cover its count of nodes. The port tells where it came from.
  int64_t token_bits() const {
    return id_bits(plan_.walks) + (plan_.goal == WalkPlan::Goal::cover ? id_bits(share_.facts.nodes) : 0);
  }

  void require_fit() const {
    constexpr double token_copies = 4;
    const double each =
        token_copies * sizeof(Token) +
        (plan_.records_paths ? static_cast<double>(plan_.steps + 1) * sizeof(int64_t) : 0) +
        (plan_.goal == WalkPlan::Goal::cover ? static_cast<double>(share_.facts.nodes) / 8 : 0);
    require_job_memory(comm_, static_cast<double>(plan_.walks) * each,
                       fmt::format("taking {} walks at once", plan_.walks));
    checked_cast<int32_t>(plan_.steps, "the number of steps of a walk");
  }

  void start() {
    const int64_t nodes = share_.facts.nodes;
    for (uint32_t node = 0; node < share_.owned; ++node) {
      const bool everywhere = plan_.source == no_node;
      if (!everywhere && share_.ids[node] != plan_.source) continue;
      const int64_t first = everywhere ? (share_.ids[node] + nodes - plan_.first % nodes) % nodes : 0;
      for (int64_t walk = first; walk < plan_.walks; walk += everywhere ? nodes : 1)
        tokens_.push_back({walk, no_node, 0, node, 0});
    }
  }

  /// Each node remembers which walkers it has seen, and tells the new ones to count it.
  void count_new_nodes() {
    for (Token& token : tokens_) {
      auto seen = visited_[token.walk * share_.owned + token.node];
      token.distinct += seen ? 0 : 1;
      seen = true;
    }
  }

  bool reaches_goal(const Token& token, int64_t step) const {
    if (plan_.goal == WalkPlan::Goal::hit) return step > 0 && share_.ids[token.node] == plan_.target;
    return plan_.goal == WalkPlan::Goal::cover && token.distinct == share_.facts.nodes;
  }

  bool ends_here(const Token& token, int64_t step) {
    if (reaches_goal(token, step)) {
      outcome_.goal_times.push_back(step);
    } else if (step == plan_.steps) {
      ++outcome_.out_of_steps;
    } else if (engine_.exit_ids_[token.node].empty()) {
      ++outcome_.stuck;
    } else {
      return false;
    }
    return true;
  }

  void record(int64_t step) {
    Table<int64_t>& paths = outcome_.paths;
    const auto visits =
        all_to_all(comm_, group_items<std::pair<int64_t, int64_t>>(comm_.size(), [&](auto emit) {
                     for (const Token& token : tokens_)
                       emit(paths.rows.owner(token.walk), {token.walk, share_.ids[token.node]});
                   }));
    for (const auto& [walk, node] : visits.items) paths.row(walk)[step] = node;
  }

  size_t exit_of(const Token& token, uint64_t key) const {
    const Lists<GlobalId>& ids = engine_.exit_ids_;
    Visit visit{ids[token.node], token.previous, {}, Coins(key, plan_.first + token.walk)};
    if (engine_.rule_.reads_exits_of_previous && token.previous != no_node)
      visit.exits_of_previous = ids[token.previous_node];
    return ids.offsets[token.node] + std::min(engine_.rule_.choose(visit), visit.exits.size() - 1);
  }

  void count_crossing(size_t exit, uint32_t round) {
    Load& load = loads_[exit];
    load = {round, load.round == round ? load.walkers + 1 : 1};
    outcome_.ledger.messages += load.walkers == 1 ? 1 : 0;
    heaviest_load_ = std::max(heaviest_load_, load.walkers);
  }

  // Every hop misses the cache several times, so those of the walkers that come next are begun early.
  static constexpr size_t ahead = 8;

  void prefetch_exits(const Token& soon, const Token& later) const {
    const Lists<GlobalId>& ids = engine_.exit_ids_;
    __builtin_prefetch(&ids.offsets[later.node]);
    __builtin_prefetch(ids[soon.node].data());
  }
  void prefetch_crossing(const Token& token, size_t exit) const {
    __builtin_prefetch(&loads_[exit]);
    __builtin_prefetch(&engine_.exits_[exit]);
    __builtin_prefetch(&share_.ids[token.node]);
  }

  void hop(int64_t step) {
    const uint64_t key = hash_of(engine_.key_, step);
    ways_.resize(tokens_.size());
    parallel_for(tokens_.size(), [&](size_t i) {
      if (i + 2 * ahead < tokens_.size()) prefetch_exits(tokens_[i + ahead], tokens_[i + 2 * ahead]);
      ways_[i] = exit_of(tokens_[i], key);
    });
    outcome_.steps += std::ssize(tokens_);
    leaving_.clear();
    size_t staying = 0;
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (i + ahead < tokens_.size()) prefetch_crossing(tokens_[i + ahead], ways_[i + ahead]);
      count_crossing(ways_[i], static_cast<uint32_t>(step + 1));
      const Token& token = tokens_[i];
      const RemoteRow to = engine_.exits_[ways_[i]];
      const Token moved{token.walk, share_.ids[token.node], token.distinct, to.row, token.node};
      if (to.rank == comm_.rank()) {
        tokens_[staying++] = moved;
      } else {
        leaving_.emplace_back(to.rank, moved);
      }
    }
    tokens_.resize(staying);
    if (comm_.size() > 1) cross_ranks();
  }

  void cross_ranks() {
    Lists<Token> arrived = all_to_all(comm_, group_items<Token>(comm_.size(), [&](auto emit) {
                                        for (const auto& [rank, token] : leaving_) emit(rank, token);
                                      }));
    for (Token& token : arrived.items) {
      if (engine_.rule_.reads_exits_of_previous)
        token.previous_node = engine_.ghost_with_id_.at(token.previous);
      tokens_.push_back(token);
    }
  }

  const WalkEngine& engine_;
  const Share& share_;
  const Communicator& comm_;
  const WalkPlan& plan_;
  WalkOutcome outcome_;
  Array<Token> tokens_;
  Array<size_t> ways_;  // by token
  std::vector<std::pair<int, Token>> leaving_;
  Array<Load> loads_;  // by exit
  uint32_t heaviest_load_ = 0;
  std::vector<bool> visited_;  // by walk and owned node
};

WalkOutcome WalkEngine::run(const WalkPlan& plan) const { return Run(*this, plan).to_end(); }

}  // namespace lockstep
