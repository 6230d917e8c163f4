#include "runtime/learned/sampled_ports.hpp"

#include "runtime/operations/operations.hpp"

namespace lockstep {
namespace {

std::string weights_name(const Channel* channel) { return channel->name + "/weights"; }

/// Makes `name` stand in the trace for a column that `derive` makes from one of the scene's inputs.
template <class Derive>
void provide(Trace& trace, const std::string& name, Channel* channel, Domain* domain, const char* input,
             Derive derive) {
  trace.once(name, [&] {
    return ops::planned_input(trace, domain, 1, name, [=](Scene& scene) {
      channel->bind(scene);
      return derive(scene.inputs.at(input)(*channel->target->rows));
    });
  });
}

}  // namespace

void weigh_ports(const Learner& self) {
  Trace& trace = self.trace();
  for (const Hearing hearing : {Hearing::neighbours, Hearing::with_itself}) {
    Channel* const channel = self.neighbours(hearing);
    const size_t own_ports = hearing == Hearing::with_itself ? 1 : 0;
    // Under these two names ops::link_count finds them made.
    for (const bool inverse : {false, true}) {
      provide(trace, channel->name + (inverse ? "/inverse count" : "/count"), channel, channel->target,
              whole_degrees_input, [=](Array<float> counts) {
                for (float& count : counts) {
                  count += static_cast<float>(own_ports);
                  if (inverse && count > 0) count = 1 / count;
                }
                return counts;
              });
    }
    provide(trace, weights_name(channel), channel, &channel->links, port_weights_input,
            [=](const Array<float>& by_port) {
              const Array<size_t>& offsets = channel->route->sources.offsets;
              Array<float> by_link(offsets.back(), 1);
              for (size_t node = 0; node + 1 < offsets.size(); ++node) {
                std::copy_n(by_port.data() + offsets[node] - node * own_ports,
                            offsets[node + 1] - offsets[node] - own_ports, by_link.data() + offsets[node]);
              }
              return by_link;
            });
  }
}

NodeValue compute_weighted_degree(const Learner& self) {
  const bool is_sampled =
      self.trace().once(weights_name(self.neighbours()), [] { return nullptr; }) != nullptr;
  return is_sampled ? self.input(weighted_degrees_input, 1) : sum(self.edge_features());
}

Operation* weighted_by_ports(Operation* per_port) {
  const Channel* const channel = per_port->domain->channel;
  Operation* const weights =
      channel == nullptr ? nullptr : per_port->trace->once(weights_name(channel), [] { return nullptr; });
  if (weights == nullptr) return per_port;
  // The weights join a narrow factor such as attention, so that the sum is still one sparse kernel.
  const std::vector<Operation*> factors = ops::operands_of(kernels::Binary::multiply, per_port);
  if (!factors.empty() && factors[1]->domain == per_port->domain && factors[1]->width < per_port->width)
    return ops::times(factors[0], ops::times(factors[1], weights));
  return ops::times(per_port, weights);
}

}  // namespace lockstep
