#include "runtime/rounds/round_engine.hpp"

#include "partitions/mpi/stop_request.hpp"
#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

// A rank reports these instead of its next round. The minimum over all ranks decides.
constexpr int64_t node_failed = -2;
constexpr int64_t stop_was_requested = -1;

constexpr size_t scan_block_size = 16 * Schedule::chunk;

}  // namespace

RoundEngine::RoundEngine(const Wiring& wiring, const RunContext& context, const Declaration& declaration,
                         const MessageType& type, PushPullDispatcher& dispatcher)
    : share_(*wiring.share),
      options_(context.options),
      laboratory_(context.laboratory),
      bit_limit_(options_.bit_limit(declaration, share_.facts.nodes)),
      // Each hand-over counts a collective, so each program of a chain gets its own key.
      coin_key_(random_key(options_.seed, "coins") + context.summary.ledger.collectives),
      wiring_(wiring),
      declaration_(declaration),
      dispatcher_(dispatcher),
      summary_(context.summary),
      start_clock_(summary_.clock),
      buffers_{MessageBuffer(wiring, type), MessageBuffer(wiring, type)},
      exchanger_(wiring) {
  received_ = buffers_.data();
  sent_ = received_ + 1;
  for (int thread = 0; thread < thread_count(); ++thread)
    threads_.push_back({Workspace(share_.facts.nodes), Array<char>(share_.facts.max_degree * type.size),
                        Array<LocalId>(std::min(scan_block_size, share_.owned))});
}

RoundEngine::~RoundEngine() = default;

void RoundEngine::run_program() {
  const int64_t last_round = options_.max_rounds - start_clock_;
  scan_region(Schedule::interior, false);
  scan_region(Schedule::boundary, false);
  Progress progress("round", 0);
  int64_t next_round = 0;
  while (true) {
    const int64_t local_next_round = conclude_round();
    std::swap(received_, sent_);
    exchanger_.start_exchange(*received_, local_next_round);
    const int64_t finished_round = round_;
    // If this rank has work in the very next round, no other rank can report an earlier one.
    const bool can_overlap = local_next_round == round_ + 1 && local_next_round <= last_round;
    if (can_overlap) run_interior(local_next_round);
    next_round = exchanger_.finish_exchange(*received_);
    if (next_round == node_failed) throw find_first_failure();
    if (next_round == stop_was_requested)
      throw stopped(share_.comm, fmt::format("after round {}", start_clock_ + finished_round));
    if (next_round > last_round) break;
    if (!can_overlap) run_interior(next_round);
    run_boundary();
    if ((finished_round % 64 == 0 || is_pull_) && progress.due()) progress.show(round_, declaration_.name);
  }
  for (const ThreadState& thread : threads_) ledger_ += thread.ledger;
  summary_.add_program(over_all_ranks(share_.comm, ledger_), round_, next_round == never);
}

/// Runs the round's collective, and returns the next round in which this rank has work.
int64_t RoundEngine::conclude_round() {
  if (const std::optional<int64_t> total = reduce_contributions()) {
    collective_total_ = *total;
    collective_round_ = round_ + 1;
    ++ledger_.collectives;
  }
  int64_t message_count = 0;
  for (ThreadState& thread : threads_) {
    if (thread.failure) return node_failed;
    message_count +=
        thread.ledger.messages - std::exchange(thread.previous_message_count, thread.ledger.messages);
  }
  in_flight_count_ = static_cast<size_t>(message_count);
  // stop_requested reads the system clock, which would double the cost of a nearly empty round.
  if ((message_count > 1000 || ++small_round_count_ % 64 == 1) && stop_requested()) return stop_was_requested;
  int64_t next_wakeup = dispatcher_.schedule.next_unprompted(round_);
  if (laboratory_ != nullptr) {
    laboratory_->end_round(get_clock());
    const int64_t change =
        declaration_.watches_links ? laboratory_->faults().next_change(get_clock()) : never;
    if (change != never) next_wakeup = std::min(next_wakeup, change - start_clock_);
  }
  if (in_flight_count_ == 0) return next_wakeup;
  return ledger_.rounds = round_ + 1;
}

/// Starts `round` and runs the interior nodes, which need no message from another rank.
void RoundEngine::run_interior(int64_t round) {
  round_ = round;
  dispatcher_.schedule.begin(round);
  if (declaration_.watches_links && laboratory_ != nullptr) {
    for (const auto& change : laboratory_->faults().changes_in(get_clock()))
      dispatcher_.schedule.wake(change.node);
  }
  is_pull_ = dispatcher_.is_pull_cheaper(in_flight_count_) || !received_->is_listed();
  dispatcher_.begin_round(*sent_, is_pull_);
  sent_->clear();
  if (is_pull_) {
    fill_empty_slots(false);
    scan_region(Schedule::interior, true);
  } else {
    dispatcher_.push_own_messages(*received_, in_flight_count_);
    run_due_nodes(Schedule::interior);
  }
}

void RoundEngine::run_boundary() {
  if (share_.interior == share_.owned) return;
  if (!is_pull_) {
    const size_t ghost_message_count = dispatcher_.count_ghost_messages(*received_);
    if (!dispatcher_.is_pull_cheaper(in_flight_count_ + ghost_message_count)) {
      dispatcher_.push_ghost_messages(*received_, ghost_message_count);
      return run_due_nodes(Schedule::boundary);
    }
    dispatcher_.discard_pushed(Schedule::boundary);
    fill_empty_slots(false);
  }
  fill_empty_slots(true);
  scan_region(Schedule::boundary, true);
}

/// Prepares the ghost slots, or this rank's own slots, for pulling.
void RoundEngine::fill_empty_slots(bool ghosts) {
  const size_t begin = ghosts ? wiring_.own_slots : 0;
  const size_t end = ghosts ? wiring_.slots() : wiring_.own_slots;
  const size_t filled_count = ghosts ? received_->ghosts.size() : received_->count_sent();
  if (filled_count < end - begin) dispatcher_.fill_empty_slots(*received_, begin, end);
}

void RoundEngine::run_due_nodes(Schedule::Region region) {
  const Schedule& schedule = dispatcher_.schedule;
  const size_t due_count = schedule.due_count(region);
  if (due_count == 0) return;
  if (schedule.is_crowded(region, due_count) || !schedule.lists_all_due(region))
    return scan_region(region, false);
  for_each_list_chunk(
      static_cast<int>(threads_.size()), [&](int list) { return schedule.threads[list].due[region].items(); },
      Schedule::chunk / 2,
      choose_work_division(due_count * (share_.ports.neighbours.size() / share_.owned + 1)),
      [&](std::span<const LocalId> nodes, int thread) {
        run_nodes({region, thread, nodes.size(), 0, nodes.data()});
      });
}

void RoundEngine::scan_region(Schedule::Region region, bool is_pull) {
  const auto [first, last] = dispatcher_.schedule.range(region);
  parallel_chunks(last - first, Schedule::chunk, [&](size_t begin, size_t end, int thread) {
    for (; begin < end; begin += scan_block_size) {
      const size_t count = std::min(scan_block_size, end - begin);
      if (is_pull) {
        run_nodes({region, thread, count, first + begin});
      } else {
        LocalId* const nodes = threads_[thread].due_nodes.data();
        run_nodes(
            {region, thread, dispatcher_.schedule.find_due_nodes(first + begin, count, nodes), 0, nodes});
      }
      discard_long_lists(region, thread);
    }
  });
}

/// If the other threads produce as much as `thread`, the next round scans and does not read these lists.
void RoundEngine::discard_long_lists(Schedule::Region region, int thread) {
  SlotList& awake_nodes = dispatcher_.schedule.threads[thread].next[region];
  if (dispatcher_.schedule.is_crowded(region, threads_.size() * awake_nodes.size()))
    awake_nodes.discard_items();
  const auto sent_count =
      static_cast<size_t>(threads_[thread].ledger.messages - threads_[thread].previous_message_count);
  if (dispatcher_.is_pull_cheaper(threads_.size() * sent_count, share_.ports.neighbours.size()))
    sent_->threads[thread].slots.discard_items();
}

PortList RoundEngine::apply_conditions(Bench& bench, LocalId node, PortList pending_ports) const {
  return bench.seat(node, get_clock(), pending_ports,
                    {*received_, dispatcher_.get_port_slots(), local_id(wiring_.slots()),
                     declaration_.per_port ? Direction::both : reversed(declaration_.sends_along)});
}

void RoundEngine::record_failure(int thread, LocalId node) {
  keep_first(threads_[thread].failure, Mishap::of_current_exception(get_clock(), share_.ids[node]));
}

NodeFailure RoundEngine::find_first_failure() const {
  std::optional<Mishap> first;
  for (const ThreadState& thread : threads_) {
    if (thread.failure) keep_first(first, *thread.failure);
  }
  return first_of_all_ranks(share_.comm, first);
}

}  // namespace lockstep
