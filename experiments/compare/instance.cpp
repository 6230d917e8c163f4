#include "experiments/compare/instance.hpp"

#include <cmath>

#include "partitions/support/random.hpp"

namespace lockstep {
namespace {

using InstanceInputs = Challenge::Inputs;

/// As a uniform float, a coin would tie with a neighbour's somewhere in a million-node graph. Spread over a
/// hundred octaves it has 30 bits, and the same order.
double wide_coin(double uniform) { return static_cast<float>(std::exp2(100 * (uniform - 1))); }

/// Collective: the lesser end, if the graph has the degrees of a path.
std::optional<GlobalId> end_of_path(const Share& share) {
  if (share.facts.max_degree != 2 || share.facts.links != share.facts.nodes - 1) return std::nullopt;
  int64_t end = never;
  for (size_t node = 0; node < share.owned; ++node) {
    if (share.ports.degree(node) == 1) end = std::min<int64_t>(end, share.ids[node]);
  }
  end = share.comm.min(end);
  return end == never ? std::nullopt : std::optional(global_id(end));
}

}  // namespace

Instance::Instance(const Challenge& challenge, Share share, uint64_t seed, std::optional<GlobalId> source)
    : seed_(seed) {
  share_ = std::move(share);
  wiring_ = Wiring::for_broadcasts(share_);
  const GraphFacts& facts = share_.facts;
  const Permutation by_chance(random_key(seed, "marks"), facts.nodes);
  if (!source) source = end_of_path(share_);
  if (challenge.has_source()) source_ = source.value_or(global_id(static_cast<int64_t>(by_chance(0))));
  node_ids_ = NodeIds(Graph{.comm = share_.comm, .facts = facts});

  shape_ = {{features, false}, challenge.weighted ? 1U : 0U, 0, facts.directed, facts.max_degree};
  scene_.node_features.shape = shape_.node_features;
  Array<float>& values = scene_.node_features.values;
  values.reserve(share_.owned * features);
  const InstanceInputs kind = challenge.inputs;
  const uint64_t key = random_key(seed, "inputs");
  for (const GlobalId id : share_.owned_ids()) {
    const double coin = kind == InstanceInputs::none ? 0 : Coins(key, id).real();
    double input = kind == InstanceInputs::coins ? wide_coin(coin) : static_cast<float>(coin);
    if (kind == InstanceInputs::bits) input = coin < 0.5 ? 1 : 0;
    if (kind == InstanceInputs::two_marks) input = by_chance.inverse(id) < 2 ? 1 : 0;
    inputs_.push_back(input);
    const bool is_bit = kind == InstanceInputs::bits || kind == InstanceInputs::two_marks;
    append(values,
           std::array<float, features>{static_cast<float>(is_bit ? 0 : input),
                                       static_cast<float>(kind == InstanceInputs::coins ? coin : 0),
                                       static_cast<float>(is_bit ? input : 0), id == source_ ? 1.0F : 0.0F});
  }
  scene_.port_features.shape.width = shape_.edge_features;
  for (size_t port = 0; challenge.weighted && port < share_.ports.neighbours.size(); ++port)
    scene_.port_features.values.push_back(static_cast<float>(share_.ports.weight(port)));
  prediction_rows_ = facts.nodes;
  add_targets(scene_);
}

Question Instance::question(const Algorithm& algorithm) const {
  return {share_,
          {},
          {.seed = seed_,
           .max_rounds = algorithm.round_cap(share_.facts.nodes),
           .source = source_,
           .inputs = inputs_}};
}

Outcome Instance::solve(const Algorithm& algorithm, std::optional<int64_t> rounds) const {
  Question asked = question(algorithm);
  if (rounds) asked.options.max_rounds = *rounds;
  return algorithm.run(wiring_, asked);
}

Array<double> amounts_of(const Answer& answer) {
  if (const auto* const real = std::get_if<Array<double>>(&answer)) return *real;
  const auto* const whole = std::get_if<Array<int64_t>>(&answer);
  if (whole == nullptr)
    throw InputError("a learned program can only give one number per node, not ids or lists");
  Array<double> amounts(whole->size());
  std::ranges::transform(*whole, amounts.begin(), [](int64_t value) {
    return value == unreachable ? HUGE_VAL : static_cast<double>(value);
  });
  return amounts;
}

}  // namespace lockstep
