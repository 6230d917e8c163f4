// Awerbuch's synchronisers. Every message is acknowledged, and a node whose messages of a round all were is
// safe. Under alpha a node starts the next round when it and its neighbours are safe. Under beta a spanning
// tree gathers that all are, and its root announces the next round in which anyone has work.
#include "runtime/events/synchroniser.hpp"

#include "partitions/support/random.hpp"
#include "runtime/rounds/message_type.hpp"

namespace lockstep {
namespace {

/// What leads every message.
struct Signal {
  enum class Kind : int64_t { letter, acknowledgement, safe, pulse, wave, echo };
  static constexpr int kind_bits = 3;
  Kind kind;
  int64_t number = 0;  // a round, or the name of a wave
};

class Synchroniser {
 public:
  Synchroniser(Guest& guest, const Wiring& by_port, const RunOptions& options, int64_t last_round)
      : guest_(guest),
        share_(*by_port.share),
        alpha_(options.asynchrony.synchroniser == Asynchrony::Synchroniser::alpha),
        last_round_(last_round),
        wave_key_(random_key(options.seed, "waves")),
        network_(by_port, options, options.asynchrony.max_events.value_or(never)),
        nodes_(share_.owned),
        child_ports_(alpha_ ? 0 : by_port.own_slots),
        outstanding_(static_cast<int64_t>(share_.owned)) {}

  Synchronised run() && {
    // Alpha would go on for ever. That the guest has gone quiet is seen from outside, and counts as a
    // collective.
    network_.run([this](const Event& event, std::span<const char> content) { handle(event, content); },
                 [this] { return !alpha_ || outstanding_ > 0; });
    Synchronised result{over_all_ranks(share_.comm, ledger_), network_.timing(),
                        !share_.comm.any(outstanding_ > 0)};
    const Ledger all = network_.ledger();
    result.timing.overhead = {.messages = all.messages - result.ledger.messages,
                              .bits = all.bits - result.ledger.bits,
                              .collectives = alpha_ ? 1 : 0};
    return result;
  }

 private:
  using enum Signal::Kind;
  static constexpr uint32_t no_port = ~uint32_t{0};

  struct Node {
    int64_t round = -1;  // the last that it did
    int64_t wakes_at = 0;
    int64_t unacknowledged = 0;
    // Neighbours are at most one round ahead, so even and odd rounds are all that must be told apart.
    std::array<EventList, 2> inboxes;
    std::array<size_t, 2> safe_heard{};
    bool is_safe = false;
    // Beta's tree.
    int64_t wave = 0;
    size_t waves_heard = 0;
    size_t children = 0;
    uint32_t parent = no_port;
    int64_t subtree_wakes_at = never;
  };

  Node& self() { return nodes_[node_]; }
  size_t degree() const { return share_.ports.degree(node_); }
  std::span<uint32_t> child_ports() {
    return std::span(child_ports_).subspan(share_.ports.offsets[node_], self().children);
  }

  void signal(size_t port, Signal content, int64_t number_bits) {
    network_.send(port, serialize_message(content), Signal::kind_bits + number_bits);
  }
  /// Beta names a round by its distance from the present one, in Elias's gamma code.
  int64_t bits_for(int64_t round) {
    return round == never ? 1 : 2 * std::bit_width(static_cast<uint64_t>(round - self().round) + 1) - 1;
  }

  void handle(const Event& event, std::span<const char> content) {
    node_ = event.node;
    if (event.port == Event::beginning) {
      alpha_ ? do_round(0) : join_wave(static_cast<int64_t>(hash_of(wave_key_, share_.ids[node_])), no_port);
      return advance();
    }
    const auto [kind, number] = deserialize_message<Signal>(content);
    if (kind == letter) {
      self().inboxes[number % 2].add(event, content.subspan(sizeof(Signal)));
      ++outstanding_;
      signal(event.port, {acknowledgement}, 0);
    } else if (kind == acknowledgement) {
      --self().unacknowledged;
      --outstanding_;
    } else if (kind == safe) {
      ++self().safe_heard[alpha_ ? number % 2 : 0];
      self().subtree_wakes_at = std::min(self().subtree_wakes_at, number);
    } else if (kind == pulse) {
      announce(number);
    } else {
      hear_wave(number, event.port, kind == echo);
    }
    advance();
  }

  void do_round(int64_t round) {
    Node& node = self();
    EventList& inbox = node.inboxes[round % 2];
    node.round = round;
    node.is_safe = false;
    if (node.wakes_at > round && inbox.events.empty()) return;
    const auto send = [&](size_t port, std::span<const char> content, int64_t bits) {
      envelope_.clear();
      append(envelope_, serialize_message(Signal{letter, round + 1}));
      append(envelope_, content);
      network_.send(port, envelope_, Signal::kind_bits + 1 + bits);
      ledger_ += {.messages = 1, .bits = bits, .max_message_bits = bits};
      ledger_.rounds = std::max(ledger_.rounds, round + 1);
      ++node.unacknowledged;
      node.subtree_wakes_at = round + 1;
    };
    const Guest::Turn turn = guest_.act(node_, round, node.wakes_at <= round, inbox, send);
    if (turn.failure) network_.fail(*turn.failure);
    const int64_t next = turn.failure ? never : turn.next_round;
    outstanding_ += node.unacknowledged - std::ssize(inbox.events) + int64_t{next != never} -
                    int64_t{node.wakes_at != never};
    node.wakes_at = next;
    inbox.clear();
  }

  void advance() {
    while (self().round >= 0 && self().unacknowledged == 0 && (alpha_ ? step_alpha() : step_beta())) {
    }
  }

  // Both return whether the node did another round.
  bool step_alpha() {
    Node& node = self();
    if (!std::exchange(node.is_safe, true)) {
      for (size_t port = 0; port < degree(); ++port) signal(port, {safe, node.round}, 1);
    }
    const int64_t next = degree() == 0 ? node.wakes_at : node.round + 1;
    if (node.safe_heard[node.round % 2] < degree() || next > last_round_) return false;
    node.safe_heard[node.round % 2] = 0;
    do_round(next);
    return true;
  }

  bool step_beta() {
    Node& node = self();
    if (node.is_safe || node.safe_heard[0] < node.children) return false;
    node.is_safe = true;
    node.safe_heard[0] = 0;
    const int64_t next = std::min(std::exchange(node.subtree_wakes_at, never), node.wakes_at);
    if (node.parent != no_port) signal(node.parent, {safe, next}, bits_for(next));
    if (node.parent != no_port || next > last_round_) return false;
    announce(next);
    return true;
  }

  void announce(int64_t round) {
    for (const uint32_t port : child_ports()) signal(port, {pulse, round}, bits_for(round));
    do_round(round);
  }

  // The tree grows by echo with extinction: every node starts a wave with a random name, only the least
  // survives, and when that returns its origin is the root.
  void join_wave(int64_t name, uint32_t parent) {
    Node& node = self();
    node.wave = name;
    node.parent = parent;
    node.waves_heard = node.children = 0;
    for (size_t port = 0; port < degree(); ++port) {
      if (port != parent) signal(port, {wave, name}, 64);
    }
    if (degree() == 0) announce(0);
  }

  void hear_wave(int64_t name, uint32_t port, bool is_echo) {
    Node& node = self();
    if (name > node.wave) return;
    if (name < node.wave) join_wave(name, port);
    if (is_echo) child_ports_[share_.ports.offsets[node_] + node.children++] = port;
    if (++node.waves_heard < degree()) return;
    std::ranges::sort(child_ports());
    node.parent == no_port ? announce(0) : signal(node.parent, {echo, name}, 64);
  }

  Guest& guest_;
  const Share& share_;
  bool alpha_;
  int64_t last_round_;
  uint64_t wave_key_;
  EventNetwork network_;
  std::vector<Node> nodes_;
  Array<uint32_t> child_ports_;  // from each node's first port on
  LocalId node_{};               // whose event is being handled
  std::vector<char> envelope_;
  Ledger ledger_;
  /// The guest's messages that are unacknowledged or unread, and its nodes that will wake.
  int64_t outstanding_;
};

}  // namespace

Synchronised synchronise(Guest& guest, const Wiring& by_port, const RunOptions& options, int64_t last_round) {
  return Synchroniser(guest, by_port, options, last_round).run();
}

}  // namespace lockstep
