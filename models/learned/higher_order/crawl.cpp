// CRaWl (Toenshoff, Ritzert, Wolf and Grohe 2023): a convolution along random walks. With s the window, visit
// t of a walk, at node v, computes
//   x(t)  = (h(v) || which of the last s nodes are v, or next to v || the edge) W1
//   y(t)  = ReLU(ReLU(norm(sum over |j| <= s / 2 of w_j * x(t + j))) W2)
//   h'(v) = MLP(mean of y over the visits to v)
// s / 2 rounds per layer: partial sums travel along the walks from both sides, and each visit adds its term.
#include "models/learned/higher_order/defaults.hpp"
#include "models/learned/stack.hpp"
#include "runtime/learned/walks.hpp"

namespace lockstep {
namespace {

NodeValue along_walks(const Walks& walks, const Scope& weights, NodeValue x, size_t reach) {
  const float spread = 1 / std::sqrt(static_cast<float>(2 * reach + 1));
  const auto term = [&](size_t tap) {
    return x * weights.tensor(std::to_string(tap), {x.width()}, 0, spread);
  };
  NodeValue before = walks.previous(term(0));
  NodeValue after = walks.next(term(2 * reach));
  for (size_t tap = 1; tap < reach; ++tap) {
    before = walks.previous(before + term(tap));
    after = walks.next(after + term(2 * reach - tap));
  }
  return before + after + term(reach);
}

ModelOutput crawl(const Stack& stack) {
  constexpr int64_t most = 100'000;
  const Settings& settings = stack.settings;
  const WalkShape shape{static_cast<size_t>(settings.integer("walks", 1, most)),
                        static_cast<size_t>(settings.integer("walk-length", 1, most)),
                        static_cast<size_t>(settings.integer("window", 2, WalkShape::widest_window))};
  const Walks walks(stack.self, shape);
  const NodeValue encoding = walks.encoding();
  const auto layer_code = [&](const Learner& /*self*/, const Layer& layer, NodeValue h) {
    const Scope& weights = layer.weights;
    const NodeValue own = walks.from_host(linear(weights / "states", h, stack.hidden()));
    const NodeValue x = own + (weights / "encoding").project(encoding, stack.hidden());
    const NodeValue seen = relu(
        normalised(weights / "norm", along_walks(walks, weights / "taps", x, shape.window / 2), layer.norm));
    const NodeValue y = relu(linear(weights / "mix", seen, stack.hidden()));
    return mlp(weights / "nn", mean(walks.at_host(y)), 2 * stack.hidden(), layer.width, layer.norm);
  };
  return stack.predict(stack.states(stack.self, layer_code, stack.input()));
}

const Register<Model> crawl_model(
    {.name = "crawl",
     .summary = "a convolution along random walks that see where they have been",
     .architecture = crawl,
     .options = {{"walks", "N", "crawl: walks from each node (1)"},
                 {"walk-length", "N", "crawl: steps of a walk (50)"},
                 {"window", "S", "crawl: how many steps a walk remembers, and the convolution spans (8)"}},
     .defaults = higher_order_defaults({{"walks", "1"},
                                        {"walk-length", "50"},
                                        {"window", "8"},
                                        {"layers", "2"},
                                        {"refresh-norms", "no"}})});

}  // namespace
}  // namespace lockstep
