#include "runtime/reactions/compiled_handler.hpp"

#include "partitions/support/errors.hpp"
#include "runtime/operations/quantised.hpp"

namespace lockstep {
namespace {

Tile columns_in(const Tile& rows, const Block& block, size_t first, size_t count) {
  return {rows.row(block.begin) + first, block.end - block.begin, count, rows.stride};
}

/// A run of columns of a batch. It keeps the gradient that reaches it.
class Read : public Operation {
 public:
  Read(Domain* events, const Tile& rows, size_t first, size_t count)
      : Operation(events, count, {}), rows_(rows), first_(first) {
    cheap = trainable = true;
  }
  void run(const Block& block) override { kernels::copy(block.out, columns_in(rows_, block, first_, width)); }
  Operation* weight_gradient(Operation* own) override {
    own_gradient = own;
    return nullptr;
  }

  Operation* own_gradient = nullptr;

 private:
  const Tile& rows_;
  size_t first_;
};

/// Puts values side by side in a batch.
class Write : public Operation {
 public:
  Write(const std::vector<Operation*>& values, const Tile& rows)
      : Operation(values.front()->domain, 0, values), rows_(rows) {}
  void run(const Block& block) override {
    size_t first = 0;
    for (const Tile value : block.in) {
      kernels::copy(columns_in(rows_, block, first, value.width), value);
      first += value.width;
    }
  }

 private:
  const Tile& rows_;
};

/// Stands for the loss: it is never computed, and hands each value the gradient that is given for it.
class GivenGradients : public Operation {
 public:
  GivenGradients(const std::vector<Operation*>& values, std::vector<Operation*> gradients)
      : Operation(values.front()->domain, 1, values), gradients_(std::move(gradients)) {}
  Operation* gradient(size_t input, Operation* /*own*/) override { return gradients_[input]; }

 private:
  std::vector<Operation*> gradients_;
};

std::vector<Operation*> values_of(const Reaction& reaction) {
  std::vector<Operation*> values(reaction.state.size());
  std::ranges::transform(reaction.state, values.begin(), &NodeValue::operation);
  values.push_back(reaction.message.operation());
  return values;
}

Trace inference_trace(const Trace& outer) {
  TraceOptions options = outer.options;
  options.training = false;
  options.exact_sums = false;  // they are collective, and each rank runs a handler as often as it has events
  return {outer.weights, outer.data, options};
}

}  // namespace

CompiledHandler::CompiledHandler(const Handler& handler, const Reaction& first)
    : trace_(inference_trace(*first.message.operation()->trace)) {
  for (const Operation* value : values_of(first)) width_ += widths_.emplace_back(value->width);
  Domain* const events = trace_.domain({.kind = Domain::Kind::rows,
                                        .name = "events",
                                        .find = [this](Scene& /*scene*/) -> const Rows& { return events_; }});
  const std::vector<Operation*> before = columns_of(in_, events);
  const Reaction reaction =
      handler(Scope(trace_), NodeState(before.begin(), before.end() - 1), NodeValue(before.back()));

  std::vector<Operation*> after = values_of(reaction);
  const auto fits = [&](const Operation* value, size_t width) {
    return value->domain == events && value->width == width;
  };
  halts_ = reaction.listens.has_value();
  if (!std::ranges::equal(after, widths_, fits) || (halts_ && !fits(reaction.listens->operation(), 1)))
    throw RunError(
        "a handler must make, from its arguments, a state and a message of the widths that it got");
  const ops::Encoded sent = ops::encoded(after.back(), after.back()->trace->options.message_bits);
  after.back() = sent.message;
  message_bits_ = sent.bits;

  std::vector<Operation*> effects =
      trace_.differentiate(trace_.add<GivenGradients>(after, columns_of(out_gradient_, events)));
  std::vector<Operation*> gradients;
  for (Operation* value : before) {
    Operation* const gradient = static_cast<Read*>(value)->own_gradient;
    gradients.push_back(gradient != nullptr ? gradient : ops::constant(trace_, events, value->width, 0));
  }
  effects.push_back(trace_.add<Write>(gradients, result_));
  backward_.emplace(trace_, std::vector<Operation*>(), effects);

  if (halts_) after.push_back(reaction.listens->operation());
  forward_.emplace(trace_, std::vector<Operation*>(),
                   std::vector<Operation*>{trace_.add<Write>(after, result_)});
}

std::vector<Operation*> CompiledHandler::columns_of(const Tile& rows, Domain* events) {
  std::vector<Operation*> values;
  values.reserve(widths_.size());
  for (size_t first = 0; const size_t width : widths_)
    values.push_back(trace_.add<Read>(events, rows, std::exchange(first, first + width), width));
  return values;
}

void CompiledHandler::forward(Pass& pass, Tile in, Tile out) {
  in_ = in;
  result_ = out;
  run(*forward_, pass);
}

void CompiledHandler::backward(Pass& pass, Tile in, Tile out_gradient, Tile in_gradient) {
  in_ = in;
  out_gradient_ = out_gradient;
  result_ = in_gradient;
  run(*backward_, pass);
}

void CompiledHandler::run(Plan& plan, Pass& pass) {
  events_.keys.resize(in_.rows);  // only their number is read, since a handler tosses no coins
  plan.run(pass);
}

}  // namespace lockstep
