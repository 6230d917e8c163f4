#pragma once
// What a designed walker is: a rule that sees one node at a time, and picks the way out.

#include <algorithm>
#include <functional>
#include <span>

#include "partitions/graph/ids.hpp"
#include "partitions/support/random.hpp"
#include "partitions/support/registry.hpp"
#include "partitions/support/settings.hpp"

namespace lockstep {

/// All that a walker sees at a node.
struct Visit {
  std::span<const GlobalId> exits;  // where its edges or outgoing arcs lead: ascending, and at least one
  GlobalId previous;                // `no_node` at the start
  std::span<const GlobalId> exits_of_previous;  // if the walker declares that it reads them
  Coins coins;                                  // private to this walk and step

  /// The place of the exit that leads back, or the number of exits if none does.
  size_t way_back() const {
    const auto found = std::ranges::lower_bound(exits, previous);
    return found != exits.end() && *found == previous ? found - exits.begin() : exits.size();
  }
};

struct WalkRule {
  /// A place among the exits. It is called from several threads.
  std::function<size_t(Visit&)> choose;
  /// Then nodes first tell their neighbours all their exits, in a second round of set-up.
  bool reads_exits_of_previous = false;
};

struct WalkerKind {
  static constexpr const char* kind = "walker";
  std::string name;
  std::string summary;
  std::vector<std::string> parameters;
  WalkRule (*make)(const Settings& parameters);

  /// The rule that "name" or "name:key=value,..." stands for.
  static WalkRule rule_of(const std::string& spec) {
    const WalkerKind& entry = Registry<WalkerKind>::get(Settings::spec_name(spec));
    return entry.make(Settings::of_spec(spec, entry.parameters));
  }
};

}  // namespace lockstep
