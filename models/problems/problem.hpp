#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "models/problems/outputs.hpp"
#include "partitions/graph/share.hpp"
#include "runtime/rounds/run.hpp"

namespace lockstep {

// A problem is a type with an `Output` per node (int64_t, double, GlobalId or TreePlace) and a collective
//   static Verdict check(const Question&, std::span<const Output> answer);
// that judges the owned nodes' outputs, whichever program gave them and whatever they are. With an `Output`
// of PortOutput or of a std::vector, the answer is a `Lists` of them. A problem may also have
//   static void admit(const Question&);
// which refuses a graph on which it has no answer, or one too large to find.

struct Question {
  const Share& share;
  Parameters parameters;
  RunOptions options;
};

struct Verdict {
  bool valid = true;
  GlobalId node = no_node;  // the lowest one objected to, if the fault lies with a node
  std::string reason = {};
  int64_t objections = 0;  // how many nodes are objected to
  /// What users would ask first, such as a set's size.
  std::vector<std::pair<std::string, std::variant<int64_t, double>>> figures = {};
};

/// Collective: `objection(node)` returns what is wrong at an owned node, or null. It is called from threads.
Verdict judge_nodes(const Share& share, const std::function<const char*(LocalId)>& objection);

/// Collective: how many outputs pass the test.
template <class Output, class Test>
int64_t count_outputs(const Share& share, std::span<const Output> answer, const Test& test) {
  return share.comm.sum<int64_t>(std::ranges::count_if(answer, test));
}
inline int64_t count_ones(const Share& share, std::span<const int64_t> answer) {
  return share.comm.sum<int64_t>(std::ranges::count(answer, 1));
}

/// Collective: the largest output that is not `unreachable`, or 0.
int64_t largest_output(const Share& share, std::span<const int64_t> answer);

}  // namespace lockstep
