#pragma once

#include "models/structure/neighbour_lists.hpp"
#include "partitions/graph/graph.hpp"
#include "partitions/graph/id_index.hpp"
#include "runtime/ledger.hpp"

namespace lockstep {

/// A graph that changes one edge at a time. Each rank keeps the lists of its range of nodes, and borrows
/// the few others that a step reads.
class ChangingGraph {
 public:
  explicit ChangingGraph(const Graph& graph) : comm_(graph.comm), nodes_(graph.nodes), own_(nodes_.count()) {
    for (size_t row = 0; row < own_.size(); ++row) append(own_[row], graph.ports.of(row));
  }

  /// The list of an own node or a borrowed one. It lasts until the next change.
  Neighbours operator()(GlobalId node) const {
    return nodes_.holds(node) ? own_[node - nodes_.begin()] : borrowed_.at(node);
  }

  /// Collective: each rank names the nodes whose lists it will read.
  void borrow(std::span<const GlobalId> nodes) {
    if (comm_.size() == 1) return;
    std::vector<GlobalId> asked;
    for (const GlobalId node : nodes) {
      if (!nodes_.holds(node) && borrowed_.try_emplace(node).second) asked.push_back(node);
    }
    Shuffle shuffle(comm_, asked.size(), [&](size_t i) { return nodes_.owner(asked[i]); });
    const auto wanted = shuffle.send([&](size_t i) { return asked[i]; });
    const auto lists = shuffle.reply_lists<GlobalId>([&](size_t i) { return (*this)(wanted[i]); });
    for (size_t i = 0; i < asked.size(); ++i) append(borrowed_[asked[i]], lists[i]);
  }
  void return_borrowed() {
    if (!borrowed_.empty()) borrowed_ = decltype(borrowed_)();
  }

  /// All ranks call it: adds the edge if it is absent, and removes it if it is there.
  void toggle(GlobalId first, GlobalId second) {
    return_borrowed();
    for (const auto& [node, other] : {std::pair(first, second), std::pair(second, first)}) {
      if (!nodes_.holds(node)) continue;
      std::vector<GlobalId>& list = own_[node - nodes_.begin()];
      const auto place = std::ranges::lower_bound(list, other);
      if (place != list.end() && *place == other) {
        list.erase(place);
      } else {
        list.insert(place, other);
      }
    }
  }

  Ports<GlobalId> ports() const {
    Lists<GlobalId> lists;
    for (const auto& list : own_) lists.push_back(list);
    return {std::move(lists.offsets), std::move(lists.items)};
  }

 private:
  Communicator comm_;
  Ranges nodes_;
  std::vector<std::vector<GlobalId>> own_;
  IntegerMap<std::vector<GlobalId>> borrowed_;
};

/// The cost of one round whose messages are lists of ids.
class RoundOfLists {
 public:
  explicit RoundOfLists(int64_t nodes) : id_bits_(id_bits(nodes)) {}

  RoundOfLists& send(size_t length, size_t copies = 1) {
    ledger += Ledger::round_of(static_cast<int64_t>(copies), static_cast<int64_t>(length) * id_bits_);
    ledger.rounds = std::min<int64_t>(ledger.rounds, 1);
    return *this;
  }

  Ledger ledger;

 private:
  int id_bits_;
};

}  // namespace lockstep
