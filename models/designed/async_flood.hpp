#pragma once
// Flooding. Asynchronous, without ids; one message of one bit each way on every edge that the news reaches.

#include "models/designed/flood.hpp"

namespace lockstep {

struct AsyncFlood : Flood {
  static constexpr Declaration declaration{
      .name = "async-flood",
      .summary = "which nodes news from the source reaches, without rounds",
      .network = Network::async,
      .knows = {.source = true},
      .sends_along = Direction::out};

  void begin(auto& self) const {
    if (self.is_source()) receive(self, 0, Message::news);
  }
  void receive(auto& self, size_t /*port*/, Message news) const {
    self.state.informed = true;
    self.broadcast(news);
    self.halt();
  }
};

}  // namespace lockstep
