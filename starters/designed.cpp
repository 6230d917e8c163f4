#include "models/algorithm.hpp"

namespace {

using namespace lockstep;

/// The problem: choose nodes so that every edge has a chosen end.
struct VertexCover {
  using Output = int64_t;  // 1 if chosen

  static Verdict check(const Question& question, std::span<const Output> answer) {
    const Share& share = question.share;
    const Array<Output> chosen = share.halo.with_ghosts(answer);
    Verdict verdict = judge_nodes(share, [&](LocalId node) -> const char* {
      for (const LocalId neighbour : share.ports.of(node)) {
        if (chosen[node] != 1 && chosen[neighbour] != 1) return "one of its edges has no chosen end";
      }
      return nullptr;
    });
    verdict.figures = {{"chosen", count_ones(share, answer)}};
    return verdict;
  }
};

/// The program: everyone is chosen, except nodes whose id beats all their neighbours'.
/// CONGEST; 1 round; messages of log n bits.
struct AllButPeaks {
  static constexpr Declaration declaration{
      .name = "my-program", .summary = "a vertex cover", .knows = {.id = true}, .undirected_only = true};
  using Problem = VertexCover;
  using Message = GlobalId;
  struct State {
    bool chosen = false;
  };

  static void measure(Meter& meter, Message id) { meter.id(id); }
  static int64_t output(const State& state) { return state.chosen ? 1 : 0; }

  void round(auto& self) const {
    if (self.round() == 0) return self.broadcast(self.id());
    for (const auto [port, id] : self.inbox()) self.state.chosen |= id > self.id();
    self.halt();
  }
};

const Register<Algorithm> entry(algorithm_of<AllButPeaks>());

}  // namespace
