#pragma once

#include <array>

#include "runtime/rounds/node.hpp"

namespace lockstep {

template <class Program>
struct StoneAge;

/// All that a Stone Age program can see and do. It shows one letter at a time to all its neighbours.
template <class Program>
class StoneAgeNode {
  using Letter = typename Program::Message;
  static constexpr Declaration declared = Program::declaration;

 public:
  typename Program::State& state;

  /// How many neighbours show the letter, up to `counts_to`.
  int count(Letter letter) const {
    return static_cast<int>(
        std::min<uint32_t>(host_.state.shown.at(static_cast<size_t>(letter)), declared.counts_to));
  }
  bool is_source() const
    requires(declared.knows.source)
  {
    return host_.is_source();
  }
  Coins& coins() { return host_.coins(); }

  /// The letter stays on show until the next one.
  void broadcast(Letter letter) { host_.broadcast(letter); }
  /// Until a neighbour broadcasts.
  void sleep() { host_.sleep(); }
  void halt() { host_.halt(); }

 private:
  friend StoneAge<Program>;
  explicit StoneAgeNode(Node<StoneAge<Program>>& host) : state(host.state.own), host_(host) {}
  Node<StoneAge<Program>>& host_;
};

/// Runs a Stone Age program in rounds, keeping count of the letters that each node is shown.
template <class Program>
struct StoneAge {
  static constexpr Declaration declaration = Program::declaration;
  static_assert(sizeof(typename Program::State) <= 2,
                "a Stone Age node has a few states, whatever the graph");
  static_assert(declaration.letters > 0 && declaration.letters < 256, "declare 1 to 255 letters");
  static_assert(!needs_of<Program>().knows.ports && !Combining<Program> && !WithCollective<Program>,
                "a Stone Age node only counts letters");

  using Message = typename Program::Message;
  struct State {
    typename Program::State own = {};
    std::array<uint32_t, declaration.letters> shown = {};
  };
  struct PortState {
    uint8_t letter = declaration.letters;  // none yet
  };

  static void measure(Meter& meter, Message letter) {
    meter.integer(static_cast<uint64_t>(letter), declaration.letters - 1);
  }

  void round(Node<StoneAge>& self) const {
    for (const auto [port, letter] : self.inbox()) {
      const uint8_t before = std::exchange(self.port_state(port).letter, static_cast<uint8_t>(letter));
      if (before < declaration.letters) --self.state.shown[before];
      ++self.state.shown[static_cast<size_t>(letter)];
    }
    StoneAgeNode<Program> view(self);
    program.round(view);
  }

  Program program;
};

}  // namespace lockstep
