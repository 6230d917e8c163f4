#include "runtime/values/trace.hpp"

#include "runtime/operations/operations.hpp"
#include "runtime/values/metered.hpp"

namespace lockstep {
namespace {

void add_ledger_alongside(Ledger& ledger, const Ledger& other) {
  const int64_t rounds = std::max(ledger.rounds, other.rounds);
  const int64_t collectives = std::max(ledger.collectives, other.collectives);
  ledger += other;
  ledger.rounds = rounds;
  ledger.collectives = collectives;
}

}  // namespace

Ledger ledger_of(const Communicator& comm, std::span<const Route::Traffic> rounds, int64_t bits) {
  Ledger ledger;
  for (size_t round = 0; round < rounds.size(); ++round) {
    const int64_t messages = comm.sum(rounds[round].edges);
    ledger += {.messages = messages,
               .bits = comm.sum(rounds[round].rows) * bits,
               .max_message_bits = comm.max(rounds[round].most_per_edge) * bits};
    if (messages > 0) ledger.rounds = static_cast<int64_t>(round) + 1;
  }
  return ledger;
}

void Trace::adopt(std::unique_ptr<Operation> operation) {
  operation->trace = this;
  operation->index = operations_.size();
  // Where rows are is known only after the hop that decided it.
  const Operation* const decision = operation->over->root()->decided_by;
  if (decision != nullptr) operation->round = decision->round + 1;
  const Channel* const channel = operation->channel;
  const int crossing = channel != nullptr && channel->cost == Channel::Cost::round ? channel->rounds : 0;
  for (size_t i = 0; i < operation->inputs.size(); ++i) {
    const Operation* const input = operation->inputs[i];
    operation->trainable |= input->trainable;
    const bool travels = operation->mode == Operation::Mode::blockwise && i == 0;
    operation->round = std::max(operation->round, input->round + (travels ? crossing : 0));
  }
  operations_.push_back(std::move(operation));
}

Operation* Trace::once(const std::string& key, const std::function<Operation*()>& make) {
  const auto found = made_once_.find(key);
  return found != made_once_.end() ? found->second : made_once_.emplace(key, make()).first->second;
}

Domain* Trace::domain(const Domain& declared) {
  return &domains_.try_emplace(declared.name, declared).first->second;
}

Channel* Trace::channel(const Channel& declared) {
  const auto [entry, is_new] = channels_.try_emplace(declared.name, declared);
  Channel* const channel = &entry->second;
  if (!is_new) return channel;
  channel->links = {.kind = Domain::Kind::links, .name = channel->name + "/links", .channel = channel};
  channel->ghosts = {
      .kind = Domain::Kind::ghosts, .channel = channel, .decided_by = channel->target->decided_by};
  channel->exports = {
      .kind = Domain::Kind::exports, .channel = channel, .decided_by = channel->target->decided_by};
  return channel;
}

void Trace::unbind() {
  for (auto& [name, domain] : domains_) domain.rows = nullptr;
  for (auto& [name, channel] : channels_) channel.route = nullptr;
}

void Trace::Cost::add_alongside(const Cost& other) {
  add_ledger_alongside(ledger, other.ledger);
  add_ledger_alongside(set_up, other.set_up);
  widest_by_round.resize(std::max(widest_by_round.size(), other.widest_by_round.size()), 0);
  for (size_t round = 0; round < other.widest_by_round.size(); ++round) {
    widest_by_round[round] = std::max(widest_by_round[round], other.widest_by_round[round]);
  }
}

int64_t Trace::Cost::rounds_at(int64_t bandwidth) const {
  int64_t rounds = 0;
  for (const int64_t bits : std::span(widest_by_round).first(ledger.rounds))
    rounds += std::max<int64_t>(1, (bits + bandwidth - 1) / bandwidth);
  return rounds;
}

Trace::Cost Trace::cost(Scene& scene) {
  size_t rounds = 0;
  for (const Exchange& exchange : exchanges_)
    rounds = std::max<size_t>(rounds, exchange.round + exchange.channel->rounds);
  // What a node sends in one round, it sends as one message.
  std::vector<int64_t> messages(rounds, 0);
  Cost cost{.ledger = {.collectives = collectives_}, .widest_by_round = std::vector<int64_t>(rounds, 0)};
  const Communicator& comm = scene.share.comm;
  for (const Exchange& exchange : exchanges_) {
    Channel& channel = *exchange.channel;
    const Route& route = channel.bind(scene);
    size_t round = exchange.round;
    for (const auto& traffic : channel.relays ? channel.relays(scene) : std::vector{route.traffic}) {
      const Ledger one = ledger_of(comm, {&traffic, 1}, exchange.bits);
      messages[round] = std::max(messages[round], one.messages);
      cost.widest_by_round[round++] += one.max_message_bits;
      cost.ledger.bits += one.bits;
    }
  }
  for (const auto& set_up : set_ups_) cost.set_up += set_up.second(scene);
  for (size_t round = 0; round < rounds; ++round) {
    cost.ledger += {.messages = messages[round], .max_message_bits = cost.widest_by_round[round]};
    if (messages[round] > 0) cost.ledger.rounds = static_cast<int64_t>(round) + 1;
  }
  for (const auto& operation : operations_) {
    auto* const metered = dynamic_cast<Metered*>(operation.get());
    if (metered == nullptr) continue;
    const Cost own = metered->cost(scene);
    cost.widest_by_round.resize(cost.ledger.rounds);
    append(cost.widest_by_round, own.widest_by_round);
    cost.ledger += own.ledger;
  }
  return cost;
}

std::vector<Operation*> Trace::differentiate(Operation* loss) {
  std::vector<Operation*> gradients(loss->index + 1, nullptr);
  std::vector<Operation*> results;
  gradients.back() = ops::constant(*this, loss->domain, loss->width, 1);
  for (size_t index = gradients.size(); index-- > 0;) {
    Operation* const operation = operations_[index].get();
    Operation* const own = gradients[index];
    if (own == nullptr || !operation->trainable) continue;
    if (Operation* const result = operation->weight_gradient(own)) results.push_back(result);
    for (size_t i = 0; i < operation->inputs.size(); ++i) {
      Operation* const part = operation->inputs[i]->trainable ? operation->gradient(i, own) : nullptr;
      Operation*& sum = gradients[operation->inputs[i]->index];
      if (part != nullptr) sum = sum == nullptr ? part : ops::combine(kernels::Binary::add, sum, part);
    }
  }
  return results;
}

}  // namespace lockstep
