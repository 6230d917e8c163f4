// Rows travelling along a route, and their gradients travelling back along the same route reversed.
#include <fmt/core.h>

#include "partitions/mpi/chores.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/threads.hpp"
#include "runtime/kernels/exact_sums.hpp"
#include "runtime/operations/quantised.hpp"

namespace lockstep::ops {
namespace {

using kernels::Summation;

kernels::Links links_from(const Lists<uint32_t>& lists, size_t row) {
  return {lists.offsets.data() + row, lists.items.data()};
}

/// An operation on a route that reads its leading inputs whole.
class OnRoute : public Operation {
 public:
  OnRoute(Channel* along, Domain* of, size_t columns, std::vector<Value> from, size_t whole_inputs,
          Mode how = Mode::blockwise)
      : Operation(of, columns, std::move(from), how), whole_inputs_(whole_inputs) {
    channel = along;
    std::erase(inputs, nullptr);
  }
  bool reads_whole(size_t input) const override { return input < whole_inputs_; }

 protected:
  const Route& route() const { return *channel->route; }
  kernels::Links links(const Block& block) const { return links_from(route().sources, block.begin); }
  /// For operations whose first two inputs are a value and its ghosts.
  static kernels::Source source(const Block& block) { return {block.in[0], block.in[1].data}; }

 private:
  size_t whole_inputs_;
};

/// Starts the halo exchange. The plan waits for it when a block first needs a ghost.
class Ghosts : public OnRoute {
 public:
  Ghosts(Channel* along, Value x) : OnRoute(along, &along->ghosts, x->width, {x}, 1, Mode::whole) {}

  void run(const Block& block) override {
    const Busy busy(Chore::pack);
    const HaloPlan& halo = route().halo;
    float* const staging =
        halo.needs_staging() ? block.pass.borrow_until_arrival(halo.exported.size() * width) : nullptr;
    halo.start_copy(block.pass.transfers, block.in[0].data, width, staging, block.out.data);
  }
};

Value ghosts_of(Channel* channel, Value x) {
  if (x->domain != channel->source)
    throw RunError("the model sends a value of {} from {}", x->domain->name, channel->source->name);
  return x->trace->once(fmt::format("{} on {}", x->index, channel->name), [&]() -> Value {
    Value packed = ghosts_if_quantised(channel, x);
    return packed != nullptr ? packed : x->trace->add<Ghosts>(channel, x);
  });
}

/// A gradient as it travels back. Every row is rounded, and not only those that leave the rank, so that the
/// partition does not show.
Value sent_back(const Channel* channel, Value own) {
  return channel->cost == Channel::Cost::round ? encoded(own, own->trace->options.gradient_bits).message
                                               : own;
}

/// The weights of the reversed links: the same numbers, found through the reverse's index.
kernels::LinkWeights reversed_weights(const Route& route, std::span<const Tile> inputs, size_t input) {
  return input < inputs.size() ? kernels::LinkWeights{inputs[input], route.reverse().links.data()}
                               : kernels::LinkWeights{};
}

/// Sums what each ghost is owed and sends it to its owner.
class Returns : public OnRoute {
 public:
  Returns(Channel* along, Value own, Value weights)
      : OnRoute(along, &along->exports, own->width, {own, weights}, 2, Mode::whole) {}

  void run(const Block& block) override {
    const Route& forward = route();
    const Lists<uint32_t>& targets = forward.reverse().targets;
    float* const owed = block.pass.borrow_until_arrival(forward.halo.ghosts * width);
    parallel_chunks(forward.halo.ghosts, 256, [&](size_t begin, size_t end, int /*thread*/) {
      for (constexpr size_t rows = 256; begin < end; begin += rows) {
        kernels::aggregate({owed + begin * width, std::min(rows, end - begin), width},
                           links_from(targets, forward.source_rows + begin), {block.in[0]},
                           reversed_weights(forward, block.in, 1), Summation::fast);
      }
    });
    forward.halo.start_return(block.pass.transfers, owed, width, block.out.data);
  }
};

void add_returned(const Route& route, Tile out, size_t first_row, Tile returned) {
  if (returned.rows == 0) return;
  kernels::aggregate(out, links_from(route.reverse().returns, first_row), {returned}, {},
                     Summation::fast_onto_out);
}

class ReverseAggregate : public OnRoute {
 public:
  ReverseAggregate(Channel* along, Value own, Value returns, Value weights)
      : OnRoute(along, along->source, own->width, {own, returns, weights}, 3) {}

  void prepare(Pass& /*pass*/) override { route().reverse(); }
  void run(const Block& block) override {
    kernels::aggregate(block.out, links_from(route().reverse().targets, block.begin), {block.in[0]},
                       reversed_weights(route(), block.in, 2), Summation::fast);
    add_returned(route(), block.out, block.begin, block.in[1]);
  }
};

/// Adds each link's row to its source with exact sums. Partial sums return to their owners as doubles.
class ExactScatter : public OnRoute {
 public:
  ExactScatter(Channel* along, Value per_link)
      : OnRoute(along, along->source, per_link->width, {per_link}, 0, Mode::accumulated) {
    over = per_link->domain;
  }

  void prepare(Pass& /*pass*/) override { sums_.reset((route().source_rows + route().halo.ghosts) * width); }
  void run(const Block& block) override {
    kernels::exact::scatter(sums_.of(block.thread), links(block), block.in[0]);
  }
  void finish(Pass& pass, Tile out) override {
    const HaloPlan& halo = route().halo;
    const std::span<double> sums = sums_.total();
    Array<double> returned(halo.exported.size() * width);
    halo.start_return(pass.transfers, sums.data() + out.size(), width, returned.data());
    pass.await_arrival();
    for (size_t i = 0; i < returned.size(); ++i)
      sums[halo.exported[i / width] * width + i % width] += returned[i];
    std::ranges::copy(sums.first(out.size()), out.data);
    sums_ = {};
  }

 private:
  ThreadSums sums_;
};

class LinkDots : public OnRoute {
 public:
  LinkDots(Channel* along, Value x, Value ghosts, Value own, size_t groups)
      : OnRoute(along, &along->links, groups, {x, ghosts, own}, 2) {
    kept = true;
  }
  void run(const Block& block) override {
    kernels::link_dots(block.out, links(block), block.in[2], source(block));
  }
};

class Aggregate : public OnRoute {
 public:
  Aggregate(Channel* along, Value x, Value weights, Summation summation)
      : OnRoute(along, along->target, x->width, {x, ghosts_of(along, x), weights}, 2),
        summation_(summation) {}

  Value link_weights() const { return inputs.size() > 2 ? inputs[2] : nullptr; }

  void run(const Block& block) override {
    kernels::aggregate(block.out, links(block), source(block), {inputs.size() > 2 ? block.in[2] : Tile{}},
                       summation_);
  }
  Value gradient(size_t input, Value own) override {
    if (input == 1) return nullptr;
    if (input == 2) return trace->add<LinkDots>(channel, inputs[0], inputs[1], own, inputs[2]->width);
    Value grad_input = aggregate_in_reverse(sent_back(channel, own));
    grad_input->has_zero_column_sums =
        own->has_zero_column_sums && channel->has_one_link_per_target && link_weights() == nullptr;
    return grad_input;
  }

 private:
  Value aggregate_in_reverse(Value grad_output) const {
    const bool is_exact = trace->options.exact_sums;
    Value weights = link_weights();
    if (channel->symmetric && weights == nullptr) {
      return trace->add<Aggregate>(channel, grad_output, nullptr,
                                   is_exact ? Summation::order_independent : Summation::fast);
    }
    if (!is_exact) {
      return trace->add<ReverseAggregate>(channel, grad_output,
                                          trace->add<Returns>(channel, grad_output, weights), weights);
    }
    Value per_link = expand(channel, grad_output);
    if (weights != nullptr) per_link = combine(kernels::Binary::multiply, per_link, weights);
    return trace->add<ExactScatter>(channel, per_link);
  }

  Summation summation_;
};

/// Adds each link's row to its source. Every thread has its own sums, so that their order is fixed.
class Scatter : public OnRoute {
 public:
  Scatter(Channel* along, Value own)
      : OnRoute(along, along->source, own->width, {own}, 0, Mode::accumulated) {
    over = own->domain;
  }

  void prepare(Pass& pass) override {
    for (int thread = 0; thread < thread_count(); ++thread) sums_.push_back(pass.pool.take(rows() * width));
    on_threads(thread_count(), [&](int thread) { std::fill_n(sums_[thread].data(), rows() * width, 0.0F); });
  }
  void run(const Block& block) override {
    kernels::scatter(sums_[block.thread].data(), links(block), block.in[0]);
  }

  void finish(Pass& pass, Tile out) override {
    const auto total_into = [&](float* to, size_t first_row, size_t count) {
      parallel_chunks(count, 1 + (size_t{1} << 14) / width, [&](size_t begin, size_t end, int /*thread*/) {
        const Tile total{to + begin * width, end - begin, width};
        const auto part = [&](size_t thread) {
          return Tile{sums_[thread].data() + (first_row + begin) * width, total.rows, width};
        };
        if (sums_.size() == 1) kernels::copy(total, part(0));
        for (size_t thread = 1; thread < sums_.size(); ++thread) {
          kernels::combine(kernels::Binary::add, total, thread == 1 ? part(0) : total, part(thread));
        }
      });
    };
    const HaloPlan& halo = route().halo;
    float* const owed = sums_[0].data() + out.size();
    const Tile returned{pass.borrow_until_arrival(halo.exported.size() * width), halo.exported.size(), width};
    total_into(owed, out.rows, halo.ghosts);
    halo.start_return(pass.transfers, owed, width, returned.data);
    total_into(out.data, 0, out.rows);
    pass.transfers.wait();
    add_returned(route(), out, 0, returned);
    pass.await_arrival();
    for (Array<float>& sums : std::exchange(sums_, {})) pass.pool.give_back(std::move(sums));
  }

 private:
  size_t rows() const { return route().source_rows + route().halo.ghosts; }
  std::vector<Array<float>> sums_;
};

class Gather : public OnRoute {
 public:
  Gather(Channel* along, Value x) : OnRoute(along, &along->links, x->width, {x, ghosts_of(along, x)}, 2) {}

  void run(const Block& block) override { kernels::gather(block.out, links(block), source(block)); }
  Value gradient(size_t input, Value own) override {
    if (input != 0) return nullptr;
    if (trace->options.exact_sums) return trace->add<ExactScatter>(channel, sent_back(channel, own));
    return trace->add<Scatter>(channel, sent_back(channel, own));
  }
};

}  // namespace

Value gather(Channel* channel, Value x) { return x->trace->add<Gather>(channel, x); }

Value aggregate(Channel* channel, Value x, Value weights) {
  if (channel->summed && weights == nullptr) return channel->summed(x);
  return x->trace->add<Aggregate>(channel, x, weights, Summation::order_independent);
}

std::optional<Transfer> gather_of(Value value) {
  if (dynamic_cast<Gather*>(value) == nullptr) return std::nullopt;
  return Transfer{value->channel, value->inputs[0], nullptr};
}

std::optional<Transfer> aggregate_of(Value value) {
  const auto* const found = dynamic_cast<Aggregate*>(value);
  if (found == nullptr) return std::nullopt;
  return Transfer{value->channel, value->inputs[0], found->link_weights()};
}

}  // namespace lockstep::ops
