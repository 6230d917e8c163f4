#pragma once
// What a designed node program declares. docs/designed-programs.md is the guide.

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>
#include <span>

#include "partitions/graph/ids.hpp"
#include "partitions/support/array.hpp"
#include "runtime/rounds/meter.hpp"

namespace lockstep {

enum class Network { local, congest, stone_age, async };

/// What a node knows beyond its ports. Using more than was declared does not compile.
struct Knowledge {
  bool id = false;
  bool node_count = false;
  bool max_degree = false;
  bool source = false;  // whether it is the source
  bool input = false;   // a number given to each node
  bool ports = false;   // that a port keeps its number; `per_port` and a `PortState` imply it
};

/// Which of the `Parameters` a program reads.
struct Uses {
  bool iterations = false;
  bool hops = false;
  bool damping = false;
};

struct Declaration {
  const char* name = "";
  const char* summary = "";
  Network network = Network::congest;
  Knowledge knows = {};
  Uses uses = {};
  Direction sends_along = Direction::both;  // in a directed graph, the ports that a broadcast uses
  bool per_port = false;                    // whether it calls `send`
  bool undirected_only = false;
  bool watches_links = false;   // a link that fails or appears wakes its ends
  int letters = 0;              // Stone Age: the size of the alphabet
  int counts_to = 1;            // and how far a node can count
  bool has_collective = false;  // set by `needs_of`
};

/// The settings of an algorithm, the same at every node.
struct Parameters {
  std::optional<int64_t> iterations = {};
  double damping = 0.85;
  std::optional<int64_t> hops = {};
};

// A program may declare, as `Combine`, that only the least, the greatest or the sum of its inbox matters. An
// inbox that combines to `neutral` counts as empty. All are exact in any order.

template <class T>
struct Least {
  static constexpr T neutral = std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                                                    : std::numeric_limits<T>::max();
  static T of(T a, T b) { return b < a ? b : a; }
};

template <class T>
struct Greatest {
  static constexpr T neutral = std::numeric_limits<T>::has_infinity ? -std::numeric_limits<T>::infinity()
                                                                    : std::numeric_limits<T>::lowest();
  static T of(T a, T b) { return a < b ? b : a; }
};

template <class T>
struct Sum {
  static_assert(std::is_integral_v<T>, "a floating-point sum depends on its order; use fixed point");
  static constexpr T neutral = 0;
  static T of(T a, T b) { return a + b; }
};

/// As a `Collective`, besides Least<int64_t> and Sum<int64_t>: how many different values were contributed.
struct DistinctCount {};

template <class Message>
struct Received {
  size_t port;
  Message message;
};

/// A message of type std::span<const T> has any length, and is copied when it is sent.
template <class Message>
constexpr bool is_list = false;
template <class Item>
constexpr bool is_list<std::span<const Item>> = true;

template <class Program>
concept Combining = requires { typename Program::Combine; };
template <class Program>
concept WithCollective = requires { typename Program::Collective; };

/// A message as its receiver combines it. A program's `across` may add in the link's weight, and must leave
/// `neutral` as it is.
template <class Program>
concept WeighsMessages = requires(typename Program::Message message) { Program::across(message, 1.0); };

template <class Program>
concept WithPortState = requires { typename Program::PortState; };

template <class Program>
struct PortStateOf {
  struct Type {};  // never stored
};
template <WithPortState Program>
struct PortStateOf<Program> {
  using Type = typename Program::PortState;
};

/// A program that starts, by `start`, from the states in which the program `Before` went quiet.
template <class Program>
concept Chained = requires { typename Program::Before; };

/// What a program needs, with all that runs before it.
template <class Program>
constexpr Declaration needs_of() {
  Declaration needs = Program::declaration;
  needs.knows.ports |= needs.per_port || WithPortState<Program>;
  needs.has_collective = WithCollective<Program>;
  if constexpr (Chained<Program>) {
    constexpr Declaration earlier = needs_of<typename Program::Before>();
    for (const auto fact : {&Knowledge::id, &Knowledge::node_count, &Knowledge::max_degree,
                            &Knowledge::source, &Knowledge::input, &Knowledge::ports})
      needs.knows.*fact |= earlier.knows.*fact;
    needs.per_port |= earlier.per_port;
    needs.has_collective |= earlier.has_collective;
    needs.undirected_only |= earlier.undirected_only;
    if (needs.network != earlier.network && needs.network != Network::local)
      needs.network = earlier.network == Network::local ? Network::local : Network::congest;
  }
  return needs;
}

template <class Program>
Program make_program(const Parameters& parameters) {
  if constexpr (std::is_constructible_v<Program, const Parameters&>) {
    return Program(parameters);
  } else {
    return Program();
  }
}

}  // namespace lockstep
