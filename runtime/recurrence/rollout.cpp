#include "runtime/recurrence/rollout.hpp"

#include <cstring>

#include "partitions/support/log.hpp"
#include "runtime/routes/graph_directory.hpp"

namespace lockstep {
namespace {

class Rollout {
 public:
  Rollout(Pass& pass, const Budget& budget, CompiledRound& round, bool rests)
      : pass_(pass),
        share_(pass.scene.share),
        round_(round),
        route_(round.route()),
        rests_(rests),
        most_work_(budget.most_work),
        width_(round.shown_width()),
        shown_((share_.owned + route_.halo.ghosts) * width_, 0),
        nodes_(share_.owned),
        is_woken_(share_.owned, 0),
        packets_(route_.halo.peers.size()) {
    const Array<int64_t> sizes = graph_sizes(pass.scene);
    const Ports<LocalId>& ports = share_.ports;
    for (size_t node = 0; node < share_.owned; ++node) {
      size_t audience = ports.degree(node);
      for (size_t port = ports.offsets[node]; share_.facts.directed && port < ports.offsets[node + 1]; ++port)
        audience -= includes(ports.direction(port), Direction::out) ? 0 : 1;
      nodes_[node] = {budget.rounds_for(sizes[node]), silent, static_cast<int64_t>(audience)};
    }
  }

  RolloutCounts run(Tile first_speech) && {
    for (uint32_t node = 0; node < share_.owned; ++node) take_turn(node, first_speech.row(node), true);
    Progress progress("round", 0);
    while (begin_round()) {
      said_.resize(awake_.size() * (width_ + Speech::flags + 1));
      const Tile said{said_.data(), awake_.size(), width_ + Speech::flags + 1};
      round_.run(pass_, awake_, {shown_.data(), shown_.size() / width_, width_}, said);
      for (size_t row = 0; row < awake_.size(); ++row)
        take_turn(awake_[row], said.row(row), said.row(row)[said.width - 1] > 0);
      if (progress.due()) progress.show(now_, fmt::format("{} nodes awake here", awake_.size()));
    }
    for (Node& node : nodes_) count_messages(node, node.last_round);
    return counts_;
  }

 private:
  static constexpr int64_t silent = -1;
  struct Node {
    int64_t last_round;     // in which it may act; its last message travels in that round at the latest
    int64_t sending_since;  // a node that rests would repeat its turn, so the ledger counts that it does
    int64_t audience;
  };

  void count_messages(Node& node, int64_t until) {
    const int64_t since = std::exchange(node.sending_since, silent);
    if (since == silent || until == since || node.audience == 0) return;
    counts_.messages += node.audience * (until - since);
    counts_.last_round = std::max(counts_.last_round, until);
  }

  void take_turn(uint32_t own, const float* speech, bool changed) {
    Node& node = nodes_[own];
    count_messages(node, now_);
    const bool sends = speech[width_] > 0 && now_ < node.last_round;
    if (sends) node.sending_since = now_;
    if (speech[width_ + 1] > 0) {
      count_messages(node, now_ + 1);
      node.last_round = now_;
    }
    if (changed || !rests_) wake(own);
    if (changed) work_ += 1 + node.audience;
    if (sends && std::memcmp(&shown_[own * width_], speech, width_ * sizeof(float)) != 0) show(own, speech);
  }

  void show(uint32_t sender, const float* speech) {
    std::copy_n(speech, width_, &shown_[sender * width_]);
    speakers_.push_back(sender);
  }

  void wake(uint32_t node) {
    if (std::exchange(is_woken_[node], 1) == 0) woken_.push_back(node);
  }

  /// Each peer gets the place and the row of each of its ghosts that shows something new.
  void tell_peers() {
    const HaloPlan& halo = route_.halo;
    for (Array<float>& packet : packets_) packet.clear();
    for (const uint32_t sender : std::span(speakers_).first(halo.exported.empty() ? 0 : speakers_.size())) {
      for (const uint32_t place : route_.reverse().returns[sender]) {
        const auto peer = std::ranges::upper_bound(halo.peers, place, {}, &HaloPlan::Peer::first_export) - 1;
        Array<float>& packet = packets_[peer - halo.peers.begin()];
        packet.push_back(std::bit_cast<float>(static_cast<uint32_t>(place - peer->first_export)));
        append(packet, std::span(shown_).subspan(sender * width_, width_));
      }
    }
    Transfers transfers;
    for (size_t i = 0; i < packets_.size(); ++i)
      transfers.send(halo.peers[i].rank, packets_[i].data(), packets_[i].size());
    for (const HaloPlan::Peer& peer : halo.peers) {
      Transfers::receive_unsized(peer.rank, received_);
      for (size_t at = 0; at < received_.size(); at += (1 + width_) * sizeof(float)) {
        uint32_t place = 0;
        std::memcpy(&place, &received_[at], sizeof place);
        const size_t ghost = share_.owned + peer.first_ghost + place;
        std::memcpy(&shown_[ghost * width_], &received_[at + sizeof place], width_ * sizeof(float));
        speakers_.push_back(static_cast<uint32_t>(ghost));
      }
    }
    transfers.wait();
  }

  /// Where many have spoken, finding who heard them costs more than computing all. Either way the nodes come
  /// out in the order of their memory.
  void find_awake() {
    const bool all = 4 * speakers_.size() > share_.owned;
    for (const uint32_t sender : std::span(speakers_).first(all ? 0 : speakers_.size())) {
      for (const uint32_t hearer : route_.reverse().targets[sender]) wake(hearer);
    }
    speakers_.clear();
    awake_.clear();
    const auto admit = [&](uint32_t node) {
      if ((std::exchange(is_woken_[node], 0) != 0 || all) && now_ <= nodes_[node].last_round)
        awake_.push_back(node);
    };
    if (all || 32 * woken_.size() > share_.owned) {
      for (uint32_t node = 0; node < share_.owned; ++node) admit(node);
    } else {
      std::ranges::sort(woken_);
      std::ranges::for_each(woken_, admit);
    }
    woken_.clear();
  }

  /// Collective: whether any node acts in it.
  bool begin_round() {
    ++now_;
    tell_peers();
    find_awake();
    std::array totals{static_cast<int64_t>(awake_.size()), work_};
    share_.comm.reduce(Reduction::sum, totals);
    if (totals[1] > most_work_) throw TooMuchWork("over the limit on work after {} rounds", now_ - 1);
    return totals[0] > 0;
  }

  Pass& pass_;
  const Share& share_;
  CompiledRound& round_;
  const Route& route_;
  bool rests_;
  int64_t most_work_;
  size_t width_;
  Array<float> shown_;  // by owned node and ghost
  Array<Node> nodes_;
  Array<uint8_t> is_woken_;
  std::vector<Array<float>> packets_;  // by peer
  Array<char> received_;
  Array<uint32_t> speakers_;  // the nodes and ghosts that show something new
  Array<uint32_t> woken_;
  Array<uint32_t> awake_;
  Array<float> said_;
  int64_t now_ = 0;
  int64_t work_ = 0;
  RolloutCounts counts_;
};

}  // namespace

RolloutCounts roll_out(Pass& pass, const Budget& budget, CompiledRound& round, Tile first_speech,
                       bool rests) {
  pass.await_arrival();
  return Rollout(pass, budget, round, rests).run(first_speech);
}

}  // namespace lockstep
