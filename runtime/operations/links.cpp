#include "runtime/operations/operations.hpp"

namespace lockstep::ops {
namespace {

using kernels::Binary;

Channel* channel_of(Value per_link) { return per_link->domain->channel; }
const size_t* offsets_of(const Channel* channel, const Block& block) {
  return channel->route->sources.offsets.data() + block.begin;
}

class Expand : public Operation {
 public:
  Expand(Channel* along, Value x) : Operation(&along->links, x->width, {x}) { cheap = true; }
  void run(const Block& block) override {
    kernels::expand(block.out, offsets_of(domain->channel, block), block.in[0]);
  }
  Value gradient(size_t /*input*/, Value own) override { return sum_links(own); }
};

class LinkSum : public Operation {
 public:
  explicit LinkSum(Value x) : Operation(channel_of(x)->target, x->width, {x}) {}
  void run(const Block& block) override {
    kernels::aggregate(block.out, {offsets_of(channel_of(inputs[0]), block)}, {block.in[0]}, {},
                       kernels::Summation::order_independent);
  }
  Value gradient(size_t /*input*/, Value own) override { return expand(channel_of(inputs[0]), own); }
};

class Extreme : public Operation {
 public:
  Extreme(Value x, bool greatest) : Operation(channel_of(x)->target, x->width, {x}), greatest_(greatest) {}

  void run(const Block& block) override {
    kernels::extreme(block.out, offsets_of(channel_of(inputs[0]), block), block.in[0], greatest_);
  }
  /// Links that tie share the gradient, so that it does not depend on their order.
  Value gradient(size_t /*input*/, Value own) override {
    Channel* const along = channel_of(inputs[0]);
    Value wins = combine(Binary::equal, inputs[0], expand(along, this));
    Value share = combine(Binary::multiply, own, apply({kernels::Function::reciprocal}, sum_links(wins)));
    return combine(Binary::multiply, wins, expand(along, share));
  }

 private:
  bool greatest_;
};

/// Copies between a row per link and the same rows side by side at their target.
class Restack : public Operation {
 public:
  Restack(Channel* along, Value x, size_t count, bool stacks)
      : Operation(stacks ? along->target : &along->links, stacks ? x->width * count : x->width / count, {x}),
        along_(along),
        count_(count),
        stacks_(stacks) {}

  void run(const Block& block) override {
    std::fill_n(block.out.data, block.out.size(), 0.0F);
    const Tile per_link = stacks_ ? block.in[0] : block.out;
    const Tile stacked = stacks_ ? block.out : block.in[0];
    const size_t* const offsets = offsets_of(along_, block);
    for (size_t row = 0; row < stacked.rows; ++row) {
      float* const links = per_link.row(offsets[row] - offsets[0]);
      const size_t floats = std::min(count_, offsets[row + 1] - offsets[row]) * per_link.width;
      std::copy_n(stacks_ ? links : stacked.row(row), floats, stacks_ ? stacked.row(row) : links);
    }
  }
  Value gradient(size_t /*input*/, Value own) override {
    return trace->add<Restack>(along_, own, count_, !stacks_);
  }

 private:
  Channel* along_;
  size_t count_;
  bool stacks_;
};

}  // namespace

Value expand(Channel* channel, Value x) { return x->trace->add<Expand>(channel, x); }
Value expanded_of(Value value) {
  return dynamic_cast<Expand*>(value) != nullptr ? value->inputs[0] : nullptr;
}
Value sum_links(Value x) { return x->trace->add<LinkSum>(x); }
Value extreme_of_links(Value x, bool greatest) { return x->trace->add<Extreme>(x, greatest); }
Value stack_links(Value x, size_t count) { return x->trace->add<Restack>(channel_of(x), x, count, true); }

Value link_count(Trace& trace, Channel* channel, bool inverse) {
  if (channel->summed) {
    Value count = channel->summed(constant(trace, channel->source, 1, 1));
    if (!inverse) return count;
    Value none = combine(Binary::equal, count, constant(trace, channel->target, 1, 0));
    return add(apply({kernels::Function::reciprocal}, add(count, none)),
               apply({kernels::Function::affine, -1}, none));
  }
  const std::string key = channel->name + (inverse ? "/inverse count" : "/count");
  const auto count_links = [=](Scene& scene) {
    const Route& route = channel->bind(scene);
    Array<float> counts(route.targets());
    for (size_t row = 0; row < counts.size(); ++row) {
      const auto count = static_cast<float>(route.sources[row].size());
      counts[row] = inverse && count > 0 ? 1 / count : count;
    }
    return counts;
  };
  return trace.once(key, [&] { return planned_input(trace, channel->target, 1, key, count_links); });
}

}  // namespace lockstep::ops
