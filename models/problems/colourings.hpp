#pragma once

#include "models/problems/problem.hpp"

namespace lockstep {

// Colours count from 0, and differ between neighbours.

/// With at most Delta + 1 colours, where Delta is the largest degree.
struct DeltaPlusOneColouring {
  using Output = int64_t;
  static Verdict check(const Question& question, std::span<const Output> answer);
};

/// With at most 16 Delta^2 colours: Linial's last base is the first prime above 2 Delta, or less.
struct DeltaSquaredColouring {
  using Output = int64_t;
  static Verdict check(const Question& question, std::span<const Output> answer);
};

/// With three colours, on a graph in which every node has at most one parent, or two and no other neighbour.
struct ThreeColouring {
  using Output = int64_t;
  static bool is_parent(Direction port, int64_t neighbour, int64_t node) {
    return port == Direction::both ? neighbour < node : port == Direction::in;
  }
  static void admit(const Question& question);
  static Verdict check(const Question& question, std::span<const Output> answer);
};

}  // namespace lockstep
