#pragma once

#include <functional>
#include <numeric>
#include <variant>

#include "models/problems/problem.hpp"
#include "partitions/support/threads.hpp"

namespace lockstep {

/// The outputs of a rank's nodes: one each, one for each port, or a list each.
using Answer = std::variant<Array<int64_t>, Array<double>, Array<GlobalId>, Array<TreePlace>,
                            Lists<PortOutput>, Lists<RoutingEntry>, Lists<SeenEdge>>;

/// The form of the answer to a problem with this `Output`.
template <class Output>
struct AnswerFor {
  using Type = Array<Output>;
};
template <class Item>
struct AnswerFor<std::vector<Item>> {
  using Type = Lists<Item>;
};
template <>
struct AnswerFor<PortOutput> {
  using Type = Lists<PortOutput>;
};

/// A program has `static Output output(const State&)`, or for an answer on edges
/// `static int64_t output(const PortState&)`.
template <class Program>
Answer answer_of(const Share& share, const RunResult<Program>& result) {
  using Output = typename Program::Problem::Output;
  typename AnswerFor<Output>::Type answer;
  if constexpr (std::is_same_v<Output, PortOutput>) {
    answer.offsets = share.ports.offsets;
    answer.items.resize(result.port_states.size());
    parallel_for(answer.items.size(), [&](size_t port) {
      answer.items[port] = {share.ids[share.ports.neighbours[port]],
                            Program::output(result.port_states[port]), share.ports.direction(port)};
    });
  } else if constexpr (std::is_same_v<decltype(answer), Array<Output>>) {
    answer.resize(share.owned);
    parallel_for(share.owned, [&](size_t node) { answer[node] = Program::output(result.states[node]); });
  } else {
    // Making each list twice costs less than the memory to hold them all twice.
    answer.offsets.resize(share.owned + 1);
    parallel_for(share.owned, [&](size_t node) {
      answer.offsets[node + 1] = Program::output(result.states[node]).size();
    });
    std::partial_sum(answer.offsets.begin(), answer.offsets.end(), answer.offsets.begin());
    answer.items.resize(answer.offsets.back());
    parallel_for(share.owned, [&](size_t node) {
      std::ranges::copy(Program::output(result.states[node]), answer.items.data() + answer.offsets[node]);
    });
  }
  return answer;
}

/// What one node has output, whatever the answer's form.
template <class Item>
std::span<const Item> items_of(const Array<Item>& answer, size_t node) {
  return {&answer[node], 1};
}
template <class Item>
std::span<const Item> items_of(const Lists<Item>& answer, size_t node) {
  return answer[node];
}

/// References to an item's fields.
template <class Item>
auto fields_of(Item& item) {
  if constexpr (std::is_class_v<Item>) {
    return Item::fields(item);
  } else {
    return std::tie(item);
  }
}

template <class Item, class Visit>
void for_each_field(Item& item, const Visit& visit) {
  std::apply([&](auto&... field) { (visit(field), ...); }, fields_of(item));
}

/// Replaces every node id that the answer holds, `no_node` aside.
void map_ids(Answer& answer, const std::function<GlobalId(GlobalId)>& replacement);

/// A hash of one owned node's id and output.
uint64_t digest_of(const Share& share, const Answer& answer, size_t node);
/// Collective: a hash of all nodes' outputs that does not depend on where they are.
uint64_t digest_of(const Share& share, const Answer& answer);

}  // namespace lockstep
