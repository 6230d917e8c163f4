#include "models/learned/recurrent.hpp"

#include "runtime/learned/discrete.hpp"

namespace lockstep {
namespace {

constexpr int64_t most_unrolled_rounds = 10'000;

}  // namespace

Options budget_options() {
  return {{"rounds", "R", "repeat the round so often in training, and at least so often in predictions"},
          {"rounds-per-node", "X", "in predictions, X n rounds on a graph of n nodes (0)"}};
}

Budget budget_of(const Settings& settings) {
  return {settings.integer("rounds", 1, most_unrolled_rounds),
          settings.real_or("rounds-per-node", 0, 0, 1000),
          settings.integer_or("max-work", Settings::unbounded, 1)};
}

NodeValue kept_inputs(const Scope& weights, NodeValue inputs) {
  constexpr size_t widest = 16;
  return inputs.width() > widest ? embedding(weights / "inputs", inputs, widest) : inputs;
}

bool Hints::wanted(const Stack& stack) {
  return stack.self.is_training() && stack.settings.text_or("supervision", "") == "states";
}

Hints::Hints(const Stack& stack)
    : rounds_(stack.settings.integer("hint-rounds", 1)),
      letters_(stack.settings.integer("hint-letters", 1)),
      all_(stack.self.input("hints", (rounds_ + 1) * (letters_ + 1))) {}

Hints::State Hints::after(size_t round) const {
  const size_t first = round * (letters_ + 1);
  return {slice(all_, first, letters_), slice(all_, first + letters_, 1)};
}

NodeValue surprise(NodeValue logits, NodeValue one_hot) {
  return -1.0F * sum_columns(slice(log_softmax_columns(logits), 0, one_hot.width()) * one_hot);
}

}  // namespace lockstep
