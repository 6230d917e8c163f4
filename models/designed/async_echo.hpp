#pragma once
// The echo algorithm (Chang 1982): a spanning tree, shaped by the delays, whose root learns when it is
// complete. Asynchronous; one message of 2 log n + 1 bits each way on every edge.

#include <array>

#include "models/problems/rooted_trees.hpp"
#include "models/support/echo_wave.hpp"

namespace lockstep {

struct AsyncEcho : EchoWave {
  static constexpr Declaration declaration{
      .name = "async-echo",
      .summary = "a spanning tree by a wave and its echo, without rounds",
      .network = Network::async,
      .knows = {.id = true, .source = true},
      .per_port = true,
      .undirected_only = true};
  using Problem = RootedTree;

  static TreePlace output(const State& state) { return state.place; }

  void begin(auto& self) const {
    take_part(self, self.state, self.is_source(), std::span<Received<Message>>());
  }
  void receive(auto& self, size_t port, const Message& message) const {
    take_part(self, self.state, self.is_source(), std::array{Received<Message>{port, message}});
  }
};

}  // namespace lockstep
