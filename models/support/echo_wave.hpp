#pragma once

#include "models/problems/outputs.hpp"
#include "runtime/rounds/program.hpp"

namespace lockstep {

/// A wave that grows a tree from a root, and returns along it with the sizes of the subtrees. A node passes
/// the wave to all but its parent, and answers the parent once it has heard from every neighbour.
struct EchoWave {
  struct Message {
    bool is_echo;
    GlobalId sender;
    int64_t number;  // the sender's depth, or in an echo the size of its subtree
  };
  struct State {
    TreePlace place = {};  // its `subtree` is 0 until the wave has returned
    int64_t descendants = 0;
    size_t parent_port = 0;
    size_t heard = 0;
  };

  static void measure(Meter& meter, const Message& message) {
    meter.flag(message.is_echo);
    if (!message.is_echo) meter.id(message.sender);
    meter.id(message.number);
  }

  static void take_part(auto& self, State& wave, bool is_root, const auto& inbox) {
    TreePlace& place = wave.place;
    const bool was_reached = place.parent != no_node;
    if (is_root && !was_reached) place = {self.id(), 0};
    for (const auto [port, message] : inbox) {
      ++wave.heard;
      if (message.is_echo) wave.descendants += message.number;
      if (place.parent != no_node) continue;
      place = {message.sender, message.number + 1};
      wave.parent_port = port;
    }
    if (place.parent == no_node) return;
    for (size_t port = 0; !was_reached && port < self.degree(); ++port) {
      if (is_root || port != wave.parent_port) self.send(port, {false, self.id(), place.depth});
    }
    if (wave.heard < self.degree()) return;
    place.subtree = wave.descendants + 1;
    if (!is_root) self.send(wave.parent_port, {true, no_node, place.subtree});
  }
};

}  // namespace lockstep
