#include "runtime/events/network.hpp"

#include "partitions/mpi/stop_request.hpp"
#include "partitions/support/log.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {

EventNetwork::EventNetwork(const Wiring& by_port, const RunOptions& options, int64_t budget)
    : wiring_(by_port),
      share_(*by_port.share),
      delays_(options.asynchrony.delays),
      faults_(share_, options.faults, options.seed),
      delay_key_(random_key(options.seed, "delays")),
      budget_(budget),
      calendar_(delays_.least(), share_.owned),
      pasts_(share_.owned, Past{}),
      last_arrivals_(options.asynchrony.fifo ? by_port.own_slots : 0, 0),
      outgoing_(by_port.halo.peers.size()) {}

bool EventNetwork::run(Handler handle, Callback<bool> has_purpose) {
  const Communicator& comm = share_.comm;
  for (LocalId node{}; node < share_.owned; ++node) happen({0, node, Event::beginning}, {}, handle);
  Progress progress("tick", 0);
  while (true) {
    exchange();
    std::array<int64_t, 5> least{calendar_.first_window(), failure_ ? 0 : 1, has_purpose() ? 0 : 1, -caused_,
                                 stop_requested() ? 0 : 1};
    comm.reduce(Reduction::min, least);
    const auto [window, none_failed, no_purpose, minus_most_caused, none_stops] = least;
    if (none_failed == 0) throw first_of_all_ranks(comm, failure_);
    if (window == never || no_purpose == 1) return true;
    if (none_stops == 0) throw stopped(comm, fmt::format("after tick {}", timing().ticks));
    if (-minus_most_caused > budget_ / comm.size() && comm.sum(caused_) > budget_) return false;
    const EventList& due = calendar_.take(window);
    for (size_t i = 0; i < due.events.size(); ++i) {
      if (constexpr size_t ahead = 8; i + ahead < due.events.size()) prefetch_for(due, due.events[i + ahead]);
      happen(due.events[i], due.content_of(due.events[i]), handle);
    }
    if (progress.due()) progress.show(timing_.ticks, "");
  }
}

/// What it takes to read the event, and to answer on ports near its own.
void EventNetwork::prefetch_for(const EventList& list, const Event& event) const {
  __builtin_prefetch(list.content_of(event).data());
  __builtin_prefetch(&pasts_[event.node]);
  __builtin_prefetch(&share_.ports.offsets[event.node]);
  if (event.port == Event::timer) return;
  __builtin_prefetch(&share_.ports.neighbours[event.port]);
  __builtin_prefetch(&wiring_.port_slots[event.port]);
  if (!last_arrivals_.empty()) __builtin_prefetch(&last_arrivals_[event.port]);
}

void EventNetwork::happen(Event event, std::span<const char> content, Handler handle) {
  if (event.time >= faults_.crash_round(event.node)) return;
  if (event.port < Event::beginning) event.port -= static_cast<uint32_t>(share_.ports.offsets[event.node]);
  now_ = event;
  pasts_[event.node].depth = std::max(pasts_[event.node].depth, event.depth);
  timing_.ticks = std::max(timing_.ticks, event.time);
  timing_.events += event.port == Event::beginning ? 0 : 1;
  try {
    handle(event, content);
  } catch (...) {
    Mishap mishap = Mishap::of_current_exception(event.time, share_.ids[event.node]);
    mishap.failure.round = event.time;
    fail(mishap);
  }
}

void EventNetwork::send(size_t port, std::span<const char> content, int64_t bits) {
  const size_t place = share_.ports.offsets[now_.node] + port;
  Past& past = pasts_[now_.node];
  const uint32_t serial = past.serial++;
  Event event{.time = now_.time + delays_.draw(hash_of(delay_key_, serial), share_.ids[now_.node]),
              .serial = serial,
              .depth = past.depth + 1};
  if (!last_arrivals_.empty())
    event.time = last_arrivals_[place] = std::max(event.time, last_arrivals_[place]);
  ++caused_;
  ledger_ += {.messages = 1, .bits = bits, .max_message_bits = bits};
  ledger_.rounds = std::max<int64_t>(ledger_.rounds, event.depth);
  if (!faults_.link_up(place, event.time) || faults_.loses(now_.node, place, serial)) {
    ++lost_;
    return;
  }
  event.node = share_.ports.neighbours[place];
  if (event.node < share_.owned) {
    event.port = wiring_.port_slots[place];
    return calendar_.add(event, content);
  }
  const auto [peer, index] = wiring_.exports[place - wiring_.first_exported].front();
  event.node = local_id(index);
  outgoing_[peer].add(event, content);
}

void EventNetwork::wake_after(int64_t ticks) {
  ++caused_;
  calendar_.add({now_.time + std::clamp(ticks, delays_.least(), Faults::latest_round), now_.node,
                 Event::timer, pasts_[now_.node].serial++},
                {});
}

void EventNetwork::exchange() {
  const std::vector<HaloPlan::Peer>& peers = wiring_.halo.peers;
  if (peers.empty()) return;
  Transfers transfers;
  for (size_t i = 0; i < peers.size(); ++i) {
    transfers.send(peers[i].rank, outgoing_[i].events.data(), outgoing_[i].events.size());
    if (!outgoing_[i].events.empty())
      transfers.send(peers[i].rank, outgoing_[i].words.data(), outgoing_[i].words.size());
  }
  for (const HaloPlan::Peer& peer : peers) {
    Transfers::receive_unsized(peer.rank, arrived_events_);
    if (arrived_events_.empty()) continue;
    Transfers::receive_unsized(peer.rank, arrived_words_);
    for (Event event : std::span(reinterpret_cast<const Event*>(arrived_events_.data()),
                                 arrived_events_.size() / sizeof(Event))) {
      const Wiring::Listener listener = wiring_.listeners[peer.first_ghost + event.node].front();
      event.node = listener.node;
      event.port = static_cast<uint32_t>(share_.ports.offsets[listener.node] + listener.port);
      calendar_.add(event, std::span(arrived_words_).subspan(event.offset * sizeof(uint64_t), event.bytes));
    }
  }
  transfers.wait();
  for (EventList& list : outgoing_) list.clear();
}

Ledger EventNetwork::ledger() const { return over_all_ranks(share_.comm, ledger_); }

Timing EventNetwork::timing() const {
  return {share_.comm.max(timing_.ticks), share_.comm.sum(timing_.events)};
}

Observations EventNetwork::observations() const {
  return {.lost_messages = share_.comm.sum(lost_), .crashed_nodes = faults_.crashed_by(timing().ticks)};
}

}  // namespace lockstep
