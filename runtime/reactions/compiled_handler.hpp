#pragma once

#include "runtime/learned/reactions.hpp"
#include "runtime/values/plan.hpp"

namespace lockstep {

/// A handler and its derivative as plans of their own, which run on batches of events. A row is a node's
/// state followed by a message.
class CompiledHandler {
 public:
  /// `first` gives the widths. The weights and options are those of its trace.
  CompiledHandler(const Handler& handler, const Reaction& first);
  CompiledHandler(const CompiledHandler&) = delete;
  CompiledHandler& operator=(const CompiledHandler&) = delete;

  size_t state_width() const { return width_ - message_width(); }
  size_t message_width() const { return widths_.back(); }
  size_t width() const { return width_; }
  bool halts() const { return halts_; }
  int64_t message_bits() const { return message_bits_; }

  /// If the handler `halts`, `out` gets one more column, which says whether the node still listens.
  void forward(Pass& pass, Tile in, Tile out);
  /// Computes the reactions again, and adds to the weights' gradient.
  void backward(Pass& pass, Tile in, Tile out_gradient, Tile in_gradient);

 private:
  std::vector<Operation*> columns_of(const Tile& rows, Domain* events);
  void run(Plan& plan, Pass& pass);

  Trace trace_;
  std::vector<size_t> widths_;  // of the state's parts and the message
  size_t width_ = 0;
  bool halts_ = false;
  int64_t message_bits_ = 0;
  std::optional<Plan> forward_;
  std::optional<Plan> backward_;

  // The current batch.
  Rows events_;
  Tile in_;
  Tile out_gradient_;
  Tile result_;
};

}  // namespace lockstep
