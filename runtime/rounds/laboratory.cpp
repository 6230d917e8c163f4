#include "runtime/rounds/laboratory.hpp"

#include "partitions/support/random.hpp"

namespace lockstep {
namespace {

int64_t pieces_of(int64_t bits, int64_t bandwidth) {
  return bits <= bandwidth ? 1 : (bits - 1) / std::max<int64_t>(bandwidth, 1) + 1;
}

std::string as_words(const std::vector<Meter::Field>& fields) {
  std::string words;
  for (const Meter::Field& field : fields)
    std::visit([&](auto value) { words += fmt::format("{}{}", words.empty() ? "" : " ", value); }, field);
  return words;
}

}  // namespace

PortList Bench::seat(LocalId node, int64_t round, PortList mailed, const Post& post) {
  node_ = node;
  round_ = round;
  const Ports<LocalId>& ports = laboratory_.share_.ports;
  const PortNumbers numbers = laboratory_.options_.ports;
  const size_t first = ports.offsets[node];
  const size_t degree = ports.degree(node);
  if (slots_.size() < degree) slots_.resize(degree);
  if (numbers != PortNumbers::given) {
    mailed = {degree};
    true_ports_.resize(degree);
    for (uint32_t port = 0; port < degree; ++port)
      true_ports_[port] = numbers == PortNumbers::shuffled ? laboratory_.shuffled_ports_[first + port] : port;
  }
  for (size_t i = 0; i < mailed.count; ++i) {
    const size_t place = first + true_port(mailed[i]);
    const bool arrives = post.buffer.present[post.slots[place]] == Presence::sent &&
                         includes(post.listens_on, ports.direction(place)) &&
                         laboratory_.faults_.carries_in(node, place, round);
    slots_[mailed[i]] = arrives ? post.slots[place] : post.silent_slot;
  }
  if (numbers == PortNumbers::none) order_by_content(post);
  return mailed;
}

/// Ports that come out next to each other by chance look the same to the node in every way.
void Bench::order_by_content(const Post& post) {
  const Share& share = laboratory_.share_;
  const size_t first = share.ports.offsets[node_];
  const size_t degree = true_ports_.size();
  contents_.resize(degree);
  for (size_t port = 0; port < degree; ++port) {
    const bool silent = slots_[port] == post.silent_slot;
    uint64_t content = hash_of(std::bit_cast<uint64_t>(share.ports.weight(first + port)),
                               share.ports.direction(first + port), link_up(first + port), silent);
    fields_.clear();
    Meter meter(share.facts.nodes, &fields_);
    if (!silent) post.buffer.type.measure(meter, post.buffer.get_slot(slots_[port]));
    for (const Meter::Field& field : fields_)
      std::visit([&](auto value) { content = hash_of(content, std::bit_cast<uint64_t>(value)); }, field);
    contents_[port] = hash_of(content, meter.bits());
  }
  std::ranges::sort(true_ports_, {}, [&](uint32_t port) { return contents_[port]; });
  std::copy_n(slots_.begin(), degree, contents_.begin());
  for (size_t port = 0; port < degree; ++port) slots_[port] = local_id(contents_[true_ports_[port]]);
}

bool Bench::link_up(size_t place) const { return laboratory_.faults_.link_up(place, round_); }

bool Bench::begin_turn() {
  if (round_ >= laboratory_.faults_.crash_round(node_)) return false;
  ++active_nodes_;
  if (laboratory_.options_.trace) laboratory_.seen_.finishing_rounds[node_] = round_;
  return true;
}

void Bench::note_sent(size_t first, size_t last, Direction along, const MessageType& type,
                      const void* message) {
  const Share& share = laboratory_.share_;
  const RunOptions& options = laboratory_.options_;
  fields_.clear();
  Meter meter(share.facts.nodes, options.traced_node == no_node ? nullptr : &fields_);
  type.measure(meter, message);
  const int64_t bits = meter.bits();
  const int64_t pieces = pieces_of(bits, laboratory_.bandwidth_);
  for (size_t port = first; port < last; ++port) {
    if (!includes(along, share.ports.direction(port))) continue;
    const bool lost = !laboratory_.faults_.carries_out(node_, port, round_ + 1);
    sent_ += {.messages = 1, .bits = bits, .lost = lost ? 1 : 0, .pieces = pieces, .max_message_bits = bits};
    if (!options.trace) continue;
    ++laboratory_.seen_.loads[port].messages;
    laboratory_.seen_.loads[port].bits += bits;
    if (options.traced_node == no_node) continue;
    const GlobalId sender = share.ids[node_];
    const GlobalId receiver = share.ids[share.ports.neighbours[port]];
    if (options.traced_node == every_node || sender == options.traced_node || receiver == options.traced_node)
      log_.push_back(
          {round_ + 1, sender, receiver, share.ports.direction(port), bits, lost, as_words(fields_)});
  }
}

bool Laboratory::is_needed(const RunOptions& options) {
  return options.faults.any() || options.trace || options.ports != PortNumbers::given ||
         options.congestion == Congestion::split || options.network == Network::async;
}

Laboratory::Laboratory(const Share& share, const RunOptions& options)
    : share_(share),
      options_(options),
      bandwidth_(options.bandwidth_for(share.facts.nodes)),
      faults_(share, options.faults, options.seed),
      benches_(thread_count(), Bench(*this)) {
  if (options.ports == PortNumbers::shuffled) shuffle_ports();
  if (!options.trace) return;
  seen_.finishing_rounds.assign(share.owned, -1);
  seen_.loads.assign(share.ports.neighbours.size(), {});
}

void Laboratory::shuffle_ports() {
  const uint64_t key = random_key(options_.seed, "ports");
  shuffled_ports_.resize(share_.ports.neighbours.size());
  parallel_for(share_.owned, [&](size_t node) {
    const std::span order(shuffled_ports_.data() + share_.ports.offsets[node], share_.ports.degree(node));
    std::iota(order.begin(), order.end(), 0);
    Coins coins(key, share_.ids[node]);
    shuffle(order, coins);
  });
}

void Laboratory::end_round(int64_t round) {
  RoundTally acted{.round = round};
  RoundTally sent{.round = round + 1};
  for (Bench& bench : benches_) {
    acted.active_nodes += std::exchange(bench.active_nodes_, 0);
    sent += std::exchange(bench.sent_, {});
  }
  // A program of a chain starts in the last round of the previous one, so a round can be reported twice.
  for (const RoundTally& tally : {acted, sent}) {
    const auto place = std::ranges::lower_bound(seen_.rounds, tally.round, {}, &RoundTally::round);
    if (place != seen_.rounds.end() && place->round == tally.round) {
      *place += tally;
    } else {
      seen_.rounds.insert(place, tally);
    }
  }
}

void Laboratory::total_rounds() {
  std::vector<int64_t> column(seen_.rounds.size());
  for (const auto figure : {&RoundTally::active_nodes, &RoundTally::messages, &RoundTally::bits,
                            &RoundTally::lost, &RoundTally::pieces, &RoundTally::max_message_bits}) {
    std::ranges::transform(seen_.rounds, column.begin(), figure);
    share_.comm.reduce(figure == &RoundTally::max_message_bits ? Reduction::max : Reduction::sum, column);
    for (size_t row = 0; row < column.size(); ++row) seen_.rounds[row].*figure = column[row];
  }
  std::erase_if(seen_.rounds,
                [](const RoundTally& tally) { return tally.active_nodes + tally.messages == 0; });
}

/// A round lasts as long as its longest message. No node can know that by itself, so a longer round also
/// costs a collective.
void Laboratory::count_pieces(Ledger& ledger) const {
  ledger.messages = 0;
  ledger.max_message_bits = std::min(ledger.max_message_bits, bandwidth_);
  for (const RoundTally& tally : seen_.rounds) {
    const int64_t length = pieces_of(tally.max_message_bits, bandwidth_);
    ledger += {.rounds = length - 1, .messages = tally.pieces, .collectives = length > 1 ? 1 : 0};
  }
}

Observations Laboratory::finish(Ledger& ledger) && {
  total_rounds();
  if (options_.congestion == Congestion::split) count_pieces(ledger);
  for (const RoundTally& tally : seen_.rounds) seen_.lost_messages += tally.lost;
  seen_.crashed_nodes = faults_.crashed_by(seen_.rounds.empty() ? 0 : seen_.rounds.back().round);
  for (const Bench& bench : benches_) append(seen_.messages, bench.log_);
  return std::move(seen_);
}

}  // namespace lockstep
