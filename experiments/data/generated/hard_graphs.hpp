#pragma once
// Small graphs that colour refinement confuses with one another.

#include <array>
#include <functional>

#include "experiments/data/generated/shapes.hpp"

namespace lockstep {

// After Garg, Jegelka and Jaakkola (2020). If node v has the colour v mod 4, nodes 0 to 7 and nodes 8 to 15
// are different graphs that look alike.

/// Two 4-rings, and an 8-ring.
SmallGraph limits_1();
/// Two 4-rings with a chord each, and two that are joined by two edges.
SmallGraph limits_2();

/// 16 nodes of degree 2 on rings whose lengths are multiples of 4, after Loukas (2020).
SmallGraph random_rings(Coins& coins, bool with_four_cycle);

/// Node i is adjacent to i + 1 and i + `skip`, modulo `nodes`.
SmallGraph skip_circle(uint32_t nodes, uint32_t skip);
/// The ten classes of CSL (Murphy et al. 2019).
constexpr uint32_t csl_nodes = 41;
constexpr std::array<uint32_t, 10> csl_skips{2, 3, 4, 5, 6, 9, 11, 12, 13, 16};

/// The two strongly regular graphs with the parameters (16, 6, 2, 2).
SmallGraph rook();
SmallGraph shrikhande();

/// Uniform among the simple graphs of degree 3, or among those that are `wanted`. `nodes` is even and at
/// least 4.
SmallGraph random_cubic(uint32_t nodes, Coins& coins,
                        const std::function<bool(const SmallGraph&)>& wanted = {});

/// How many triangles the node is in.
size_t triangles_at(const SmallGraph& graph, uint32_t node);

}  // namespace lockstep
