#pragma once

#include "partitions/support/random.hpp"
#include "runtime/rounds/collective.hpp"
#include "runtime/rounds/identity.hpp"
#include "runtime/rounds/laboratory.hpp"
#include "runtime/rounds/workspace.hpp"

namespace lockstep {

template <class Program>
class ProgramEngine;

/// A sleeper that was pushed a message is `nudged`: it goes back to the sleep it had if its inbox is neutral.
enum class Activity : uint8_t { awake, halted, asleep, asleep_with_alarm, nudged, nudged_with_alarm };

namespace detail {

/// What a thread needs to run nodes, and what they add up. Copied to the stack for each run of nodes, so
/// that it can stay in registers.
template <class Program>
struct ThreadContext {
  using Message = typename Program::Message;

  const Share* share;
  const RunOptions* options;
  const size_t* offsets;
  typename PortStateOf<Program>::Type* port_states;
  const LocalId* read_slots;
  const Direction* directions;  // null if every port is used
  const uint32_t* audiences;    // null likewise
  const Message* received;
  const Presence* received_present;
  Message* sent;
  Presence* sent_present;
  LocalId* sent_slots;
  std::pmr::memory_resource* list_items;
  Workspace* workspace;
  Message* inbox_copy;    // capacity for any node's inbox
  bool all_ports_filled;  // a message lies on every port
  Contributions<typename CollectiveOf<Program>::Type> contributions;
  Meter meter;
  int64_t nodes;
  int64_t round;
  int64_t total;
  int64_t bit_limit;
  uint64_t coin_key;
  int64_t messages = 0;
  int64_t bits = 0;
  int64_t widest = 0;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_message(int64_t bits, size_t port, int64_t limit) {
  throw BadMessage("CONGEST violation: a message of {} bits on port {} exceeds the bandwidth of {} bits",
                   bits, port, limit);
}
[[noreturn, gnu::cold, gnu::noinline]] inline void refuse(const char* what) { throw RunError("{}", what); }

}  // namespace detail

/// All that a designed program can see and do: one node, in one round.
template <class Program>
class Node : public Identity<Program> {
  using Message = typename Program::Message;
  static constexpr Declaration declared = Program::declaration;

 public:
  typename Program::State& state;

  /// 0 when nodes first act; r once the messages of round r have arrived.
  int64_t round() const { return context_.round; }

  size_t degree() const { return degree_; }
  /// How many ports a broadcast goes out on.
  size_t audience() const {
    if constexpr (declared.sends_along != Direction::both) {
      if (context_.audiences != nullptr) return context_.audiences[node_];
    }
    return degree_;
  }
  double weight(size_t port) const { return context_.share->ports.weight(checked(port)); }
  Direction direction(size_t port) const { return context_.share->ports.direction(checked(port)); }
  auto& port_state(size_t port)
    requires WithPortState<Program>
  {
    return context_.port_states[checked(port)];
  }
  /// Whether the link carried messages in this round.
  bool link_up(size_t port) const
    requires(declared.watches_links)
  {
    const size_t place = checked(port);
    return bench_ == nullptr || bench_->link_up(place);
  }

  /// Private randomness, fresh in every round.
  Coins& coins() {
    if (!std::exchange(has_coins_, true)) coins_ = Coins(context_.coin_key, context_.share->ids[node_]);
    return coins_;
  }
  Workspace& workspace() { return *context_.workspace; }

  Inbox<Message> inbox() const
    requires(!Combining<Program>)
  {
    return lazy_inbox();
  }
  /// The inbox without its ports, as one array that the node may reorder. Faster where all of it is read.
  std::span<Message> messages()
    requires(!Combining<Program>)
  {
    return {context_.inbox_copy, lazy_inbox().copy_to(context_.inbox_copy, context_.all_ports_filled)};
  }
  /// The inbox under the program's `Combine`.
  Message combined() const
    requires Combining<Program>
  {
    return combined_;
  }

  void broadcast(const Message& message) {
    const size_t ports = audience();
    if (ports == 0) return;
    const Message stored = account(message, ports, [this] {
      size_t port = 0;
      while (!includes(declared.sends_along, direction(port))) ++port;
      return port;
    });
    if (bench_ != nullptr) note_sent(message, first_port_, first_port_ + degree_, declared.sends_along);
    if constexpr (declared.per_port) {
      for (size_t port = 0; port < degree_; ++port) {
        if (includes(declared.sends_along, direction(port))) post(checked(port), stored);
      }
    } else {
      post(node_, stored);
    }
  }
  void send(size_t port, const Message& message)
    requires(declared.per_port)
  {
    const size_t place = checked(port);
    post(place, account(message, 1, [port] { return port; }));
    if (bench_ != nullptr) note_sent(message, place, place + 1, Direction::both);
  }

  /// Takes part in this round's collective. Its result is `total` in the next round.
  void contribute(int64_t value)
    requires WithCollective<Program>
  {
    context_.contributions.add(value);
  }
  int64_t total() const
    requires WithCollective<Program>
  {
    return context_.total;
  }

  // A node that calls none of these acts again in the next round.
  /// Until a message comes.
  void sleep() { activity_ = Activity::asleep; }
  /// Until a message comes, or that round.
  void sleep_until(int64_t round) {
    activity_ = round > context_.round + 1 ? Activity::asleep_with_alarm : Activity::awake;
    alarm_ = round;
  }
  /// For good; later messages to it are counted and ignored.
  void halt() { activity_ = Activity::halted; }

 private:
  friend ProgramEngine<Program>;

  Node(detail::ThreadContext<Program>& context, LocalId node, typename Program::State& own_state)
      : Identity<Program>(*context.share, *context.options, context.nodes, node),
        state(own_state),
        context_(context),
        node_(node),
        first_port_(context.offsets[node]),
        degree_(context.offsets[node + size_t{1}] - first_port_),
        pending_ports_{context.round == 0 ? 0 : degree_} {}

  /// The port's place in the share.
  size_t checked(size_t port) const {
    if (port >= degree_) detail::refuse("it used a port that it does not have");
    return first_port_ + (bench_ == nullptr ? port : bench_->true_port(port));
  }

  const Direction* heard_directions() const {
    if constexpr (declared.sends_along == Direction::both || declared.per_port) return nullptr;
    return context_.directions == nullptr ? nullptr : context_.directions + first_port_;
  }

  Inbox<Message> lazy_inbox() const {
    if (bench_ != nullptr)
      return {context_.received, context_.received_present, bench_->slots(), pending_ports_, nullptr,
              Direction::both};
    return {context_.received, context_.received_present, context_.read_slots + first_port_,
            pending_ports_,    heard_directions(),        reversed(declared.sends_along)};
  }

  /// A list is two cache misses away from its reader. Both are begun here for the ports that come next.
  void prefetch_lists_after() const {
    constexpr size_t ahead = 16;
    const size_t end = first_port_ + degree_;
    if (end + 2 * ahead > context_.share->ports.neighbours.size()) return;
    for (size_t port = end - std::min(degree_, ahead); port < end; ++port) {
      __builtin_prefetch(context_.received + context_.read_slots[port + 2 * ahead]);
      __builtin_prefetch(context_.received[context_.read_slots[port + ahead]].data());
    }
  }

  template <class FirstPort>
  Message account(const Message& message, size_t copies, const FirstPort& first_port) {
    Meter meter = context_.meter.blank();
    Program::measure(meter, message);
    if (meter.bits() > context_.bit_limit)
      detail::refuse_message(meter.bits(), first_port(), context_.bit_limit);
    context_.messages += static_cast<int64_t>(copies);
    context_.bits += static_cast<int64_t>(copies) * meter.bits();
    context_.widest = std::max(context_.widest, meter.bits());
    if constexpr (is_list<Message>) {
      using Item = typename Message::value_type;
      auto* const copy = static_cast<Item*>(
          context_.list_items->allocate(message.size_bytes() + sizeof(Item), alignof(Item)));
      std::ranges::copy(message, copy);
      return {copy, message.size()};
    }
    return message;
  }

  void note_sent(const Message& message, size_t first, size_t last, Direction along) {
    bench_->note_sent(first, last, along, message_type<Program>, &message);
  }

  void post(size_t slot, const Message& message) {
    const bool taken =
        declared.per_port ? context_.sent_present[slot] == Presence::sent : std::exchange(spoke_, true);
    if (taken) detail::refuse("it sent two messages on one port in one round");
    context_.sent_present[slot] = Presence::sent;
    context_.sent[slot] = message;
    *context_.sent_slots++ = local_id(slot);
  }

  detail::ThreadContext<Program>& context_;
  LocalId node_;
  size_t first_port_;
  size_t degree_;
  PortList pending_ports_;
  Bench* bench_ = nullptr;  // only in a laboratory
  Activity activity_ = Activity::awake;
  bool spoke_ = false;
  int64_t alarm_ = never;
  Message combined_{};
  bool has_coins_ = false;
  Coins coins_{0, 0};
};

}  // namespace lockstep
