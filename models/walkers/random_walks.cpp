// Random walks that remember at most the node before. None reads the edges' weights.
#include "runtime/walkers/walker.hpp"

namespace lockstep {
namespace {

size_t uniform(Visit& here) { return here.coins.below(here.exits.size()); }

size_t non_backtracking(Visit& here) {
  const size_t back = here.way_back();
  if (back == here.exits.size() || here.exits.size() == 1) return uniform(here);
  const size_t way = here.coins.below(here.exits.size() - 1);
  return way < back ? way : way + 1;
}

/// node2vec (Grover and Leskovec 2016): an exit weighs 1 / p if it leads back, 1 if the node before has an
/// exit to the same place, and 1 / q otherwise.
struct Node2Vec {
  double back;
  double outward;

  double weight(const Visit& here, GlobalId exit) const {
    if (exit == here.previous) return back;
    return std::ranges::binary_search(here.exits_of_previous, exit) ? 1 : outward;
  }

  size_t operator()(Visit& here) const {
    if (here.previous == no_node) return uniform(here);
    // Rejection costs the same at any degree, but may take long if p or q is extreme.
    const double heaviest = std::max({back, 1.0, outward});
    for (size_t tries = 0; tries < here.exits.size(); ++tries) {
      const size_t way = uniform(here);
      const double bar = here.coins.real();
      const bool needs_no_search =
          here.exits[way] != here.previous && bar < std::min(1.0, outward) / heaviest;
      if (needs_no_search || bar < weight(here, here.exits[way]) / heaviest) return way;
    }
    double total = 0;
    for (const GlobalId exit : here.exits) total += weight(here, exit);
    double left = total * here.coins.real();
    for (size_t way = 0; way + 1 < here.exits.size(); ++way) {
      left -= weight(here, here.exits[way]);
      if (left < 0) return way;
    }
    return here.exits.size() - 1;
  }
};

WalkRule node2vec(const Settings& parameters) {
  const auto inverse = [&](const std::string& name) {
    constexpr double extreme = 1e6;
    return 1 / parameters.real_or(name, 1, 1 / extreme, extreme);
  };
  return {Node2Vec{inverse("p"), inverse("q")}, true};
}

using WalkEntry = Register<WalkerKind>;
const WalkEntry uniform_entry({"uniform", "takes any exit", {}, [](const Settings&) {
                                 return WalkRule{uniform};
                               }});
const WalkEntry non_backtracking_entry({"non-backtracking",
                                        "turns back only at a dead end",
                                        {},
                                        [](const Settings&) { return WalkRule{non_backtracking}; }});
const WalkEntry node2vec_entry(
    {"node2vec", "goes back less with a high p, and outward less with a high q", {"p", "q"}, node2vec});

}  // namespace
}  // namespace lockstep
