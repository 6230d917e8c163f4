#pragma once

#include "runtime/rounds/combining_dispatcher.hpp"
#include "runtime/rounds/round_engine.hpp"

namespace lockstep {

template <class Program>
using DispatcherFor = std::conditional_t<Combining<Program>, CombiningDispatcher<Program>, InboxDispatcher>;

/// The part of the round engine that is compiled for each program: the loop over a batch of nodes. Each
/// instantiation of that loop inlines the whole program, so a mode gets its own only where that is faster.
template <class Program>
class ProgramEngine final : public RoundEngine {
  using Message = typename Program::Message;
  using Collective = typename CollectiveOf<Program>::Type;
  static constexpr Declaration declared = Program::declaration;

 public:
  /// `states` holds the initial states, and is updated in place.
  ProgramEngine(const Wiring& wiring, const RunContext& context, DispatcherFor<Program>& dispatcher,
                const Program& program, ProgramStates<Program>& states)
      : RoundEngine(wiring, context, declared, message_type<Program>, dispatcher),
        dispatcher_(dispatcher),
        program_(program),
        states_(states),
        contributions_(WithCollective<Program> ? threads_.size() : 0) {}

 private:
  enum class ExecutionMode { plain, directed, laboratory };

  void run_nodes(const NodeBatch& batch) override {
    if (laboratory_ != nullptr) return run_batch<ExecutionMode::laboratory, true>(batch);
    if constexpr (declared.sends_along != Direction::both) {
      if (share_.facts.directed) return run_batch_in_mode<ExecutionMode::directed>(batch);
    }
    run_batch_in_mode<ExecutionMode::plain>(batch);
  }

  template <ExecutionMode mode>
  void run_batch_in_mode(const NodeBatch& batch) {
    batch.listed == nullptr ? run_inlined<mode, true>(batch) : run_inlined<mode, false>(batch);
  }

  template <ExecutionMode mode, bool is_pull>
  [[gnu::flatten, gnu::noinline]] void run_inlined(const NodeBatch& batch) {
    run_batch<mode, is_pull>(batch);
  }

  template <ExecutionMode mode, bool is_pull>
  void run_batch(const NodeBatch batch) {
    constexpr bool in_laboratory = mode == ExecutionMode::laboratory;
    const bool is_listed = in_laboratory ? batch.listed != nullptr : !is_pull;
    detail::ThreadContext<Program> context = make_thread_context<mode>(batch);
    [[maybe_unused]] const auto reader = make_reader<mode>();
    ThreadState& thread = threads_[batch.thread];
    Schedule::ThreadLists& lists = dispatcher_.schedule.threads[batch.thread];
    LocalId* awake_end = lists.next[batch.region].end();
    Activity* const activity = dispatcher_.schedule.activity.data();
    typename Program::State* const states = states_.states.data();
    const Program program = program_;
    const bool has_arrivals =
        !Combining<Program> && (!is_pull || in_laboratory) && dispatcher_.arrivals.is_on();
    [[maybe_unused]] const bool has_hubs = dispatcher_.arrivals.has_hubs();
    size_t halted_port_count = 0;
    for (size_t i = 0; i < batch.count; ++i) {
      const LocalId node = is_listed ? batch.listed[i] : local_id(batch.first + i);
      const Activity previous = activity[node];
      if (is_pull && previous == Activity::halted) continue;
      Node<Program> self(context, node, states[node]);
      if constexpr (is_list<Message> && is_pull && !in_laboratory) {
        if (has_hubs) self.prefetch_lists_after();  // without hubs, neighbours are close in memory
      }
      if (has_arrivals && self.degree_ >= Arrivals::least_degree)
        self.pending_ports_ = dispatcher_.arrivals.take(node, thread.pending_ports);
      bool is_due = true;
      if constexpr (in_laboratory) {
        is_due = receive_in_laboratory(self, batch.thread, reader) || previous == Activity::awake;
      } else if constexpr (Combining<Program>) {
        self.combined_ =
            is_pull ? reader.pull_messages(self.first_port_, self.degree_) : reader.take_pushed(node);
        is_due = previous == Activity::awake || self.combined_ != Program::Combine::neutral;
      } else if constexpr (is_pull) {
        if (Schedule::sleeps(previous) && self.lazy_inbox().empty()) continue;
      }
      if (!is_due) {
        if (!Schedule::sleeps(previous)) activity[node] = Schedule::toggled(previous);
        continue;
      }
      try {
        !in_laboratory || self.bench_->begin_turn() ? program.round(self) : self.halt();
      } catch (...) {
        record_failure(batch.thread, node);
      }
      if (self.activity_ != previous) activity[node] = self.activity_;
      if (self.activity_ == Activity::awake) *awake_end++ = node;
      if (self.activity_ == Activity::halted) halted_port_count += self.degree_;
      if (self.activity_ == Activity::asleep_with_alarm)
        dispatcher_.schedule.set_alarm(node, self.alarm_, batch.thread);
    }
    lists.next[batch.region].set_end(awake_end);
    lists.halted_ports += halted_port_count;
    sent_->threads[batch.thread].slots.set_end(context.sent_slots);
    thread.ledger += {.messages = context.messages, .bits = context.bits, .max_message_bits = context.widest};
    if constexpr (WithCollective<Program>) contributions_[batch.thread].take(context.contributions);
  }

  /// Sets up the ports and inbox of `self` under the laboratory's conditions. Returns whether a message
  /// arrived.
  bool receive_in_laboratory(Node<Program>& self, int thread, [[maybe_unused]] const auto& reader) {
    self.bench_ = &laboratory_->bench(thread);
    self.pending_ports_ = apply_conditions(*self.bench_, self.node_, self.pending_ports_);
    if constexpr (Combining<Program>) {
      reader.take_pushed(self.node_);  // discarded, because it includes lost messages
      self.combined_ = Program::Combine::neutral;
      for (const auto [port, message] : self.lazy_inbox()) {
        self.combined_ = Program::Combine::of(
            self.combined_,
            DispatcherFor<Program>::apply_weight(message, reader.weights, self.checked(port)));
      }
      return self.combined_ != Program::Combine::neutral;
    } else {
      return !self.lazy_inbox().empty();
    }
  }

  // In plain mode the direction filters are null anyway; a constant lets the compiler remove their tests.
  template <ExecutionMode mode>
  auto make_reader() const {
    if constexpr (Combining<Program>) {
      auto reader = dispatcher_.make_reader(*received_);
      if (mode == ExecutionMode::plain) reader.filter = nullptr;
      return reader;
    } else {
      return nullptr;
    }
  }

  template <ExecutionMode mode>
  detail::ThreadContext<Program> make_thread_context(const NodeBatch& batch) {
    return {.share = &share_,
            .options = &options_,
            .offsets = share_.ports.offsets.data(),
            .port_states = states_.port_states.data(),
            .read_slots = dispatcher_.get_port_slots(),
            .directions = mode == ExecutionMode::plain ? nullptr : dispatcher_.get_directions(),
            .audiences = mode == ExecutionMode::plain ? nullptr : dispatcher_.get_audiences(),
            .received = received_->get_slots<Message>(),
            .received_present = received_->present.data(),
            .sent = sent_->get_slots<Message>(),
            .sent_present = sent_->present.data(),
            .sent_slots = sent_->threads[batch.thread].slots.end(),
            .list_items = sent_->threads[batch.thread].list_items.get(),
            .workspace = &threads_[batch.thread].workspace,
            .inbox_copy = reinterpret_cast<Message*>(threads_[batch.thread].inbox_copy.data()),
            .all_ports_filled = mode != ExecutionMode::laboratory && are_all_ports_filled(batch.region),
            .contributions = {},
            .meter = Meter(share_.facts.nodes),
            .nodes = share_.facts.nodes,
            .round = round_,
            .total = collective_round_ == round_ ? collective_total_ : 0,
            .bit_limit = bit_limit_,
            .coin_key = hash_of(coin_key_, round_)};
  }

  std::optional<int64_t> reduce_contributions() override {
    if constexpr (WithCollective<Program>) {
      Contributions<Collective> combined;
      for (Contributions<Collective>& contributions : contributions_) combined.take(contributions);
      return std::move(combined).total(share_.comm);
    } else {
      return std::nullopt;
    }
  }

  DispatcherFor<Program>& dispatcher_;
  const Program& program_;
  ProgramStates<Program>& states_;
  std::vector<Contributions<Collective>> contributions_;  // by thread
};

}  // namespace lockstep
