#pragma once
// All that a node can know after k rounds: the edges of every node fewer than k hops away, which lead to all
// nodes within k hops. Any LOCAL algorithm is a function of this (Linial 1992). LOCAL; k rounds; messages of
// O(m log n) bits. The nodes exchange ids, and then pass on each list of neighbours once, when they first get
// it.

#include "models/problems/balls.hpp"

namespace lockstep {

struct BallGathering {
  static constexpr Declaration declaration{.name = "ball",
                                           .summary = "the graph within --hops of each node",
                                           .network = Network::local,
                                           .knows = {.id = true},
                                           .uses = {.hops = true},
                                           .undirected_only = true};
  using Problem = Balls;
  /// The sender's id, and in later rounds records end to end: a node, its degree, its neighbours.
  using Message = std::span<const int64_t>;
  struct State {
    std::vector<std::vector<int64_t>> layers = {};  // the records of the nodes at 0, 1, ... hops
    std::vector<int64_t> recorded = {};             // those nodes, ascending
  };

  explicit BallGathering(const Parameters& parameters) : radius(Problem::radius(parameters)) {}
  int64_t radius;

  static void measure(Meter& meter, Message numbers) {
    for (const int64_t number : numbers) meter.id(number);
  }
  static std::vector<SeenEdge> output(const State& state) {
    size_t numbers = 0;
    for (const auto& layer : state.layers) numbers += layer.size();
    std::vector<SeenEdge> edges;
    edges.reserve(numbers);
    for (int64_t hops = 0; hops < std::ssize(state.layers); ++hops) {
      for_each_record(state.layers[hops], [&](Message record) {
        for (const int64_t target : record.subspan(2))
          edges.push_back({global_id(record[0]), global_id(target), hops});
      });
    }
    return edges;
  }

  void round(auto& self) const {
    if (radius == 0) return self.halt();
    if (self.round() == 0) return self.broadcast(std::array<int64_t, 1>{self.id()});
    const auto& layer =
        self.state.layers.emplace_back(self.round() == 1 ? own_record(self) : new_records(self));
    if (self.round() == radius || layer.empty()) return self.halt();
    self.broadcast(layer);
  }

 private:
  static constexpr auto node_of = [](Message record) { return record[0]; };

  static void for_each_record(Message records, const auto& visit) {
    for (; !records.empty(); records = records.subspan(2 + records[1])) visit(records.first(2 + records[1]));
  }

  static std::vector<int64_t> own_record(auto& self) {
    const std::span<Message> greetings = self.messages();
    std::vector<int64_t> record(2 + greetings.size());
    record[0] = self.id();
    record[1] = std::ssize(greetings);
    std::ranges::transform(greetings, record.begin() + 2, node_of);
    self.state.recorded = {self.id()};
    return record;
  }

  static std::vector<int64_t> new_records(auto& self) {
    std::vector<int64_t>& recorded = self.state.recorded;
    std::vector<Message> unseen;
    for (const Message records : self.messages()) {
      for_each_record(records, [&](Message record) {
        if (!std::ranges::binary_search(recorded, record[0])) unseen.push_back(record);
      });
    }
    std::ranges::sort(unseen, {}, node_of);
    const auto known = std::ssize(recorded);
    unseen.erase(std::ranges::unique(unseen, {}, node_of).begin(), unseen.end());
    size_t numbers = 0;
    for (const Message record : unseen) numbers += record.size();
    std::vector<int64_t> layer;
    layer.reserve(numbers);
    for (const Message record : unseen) {
      recorded.push_back(record[0]);
      append(layer, record);
    }
    std::ranges::inplace_merge(recorded, recorded.begin() + known);
    return layer;
  }
};

}  // namespace lockstep
