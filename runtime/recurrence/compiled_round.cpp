#include "runtime/recurrence/compiled_round.hpp"

#include <cstring>

#include "runtime/kernels/choices.hpp"
#include "runtime/operations/quantised.hpp"

namespace lockstep {
namespace {

using Memory = CompiledRound::Memory;

/// Rows here are a few numbers wide, so a call of memmove would cost more than the copy.
void copy_state_row(float* to, const float* from, size_t width) {
  if (width == 1) {
    *to = *from;
  } else {
    std::copy_n(from, width, to);
  }
}

/// A value that is fetched for the nodes that are awake, or for their ports. It is no transfer that the
/// algebra knows, so no product moves to the senders, most of which are at rest.
template <class Fetch>
class Fetched : public Operation {
 public:
  Fetched(Domain* of, size_t columns, const Memory& memory, Fetch fetch)
      : Operation(of, columns, {}), memory_(memory), fetch_(fetch) {}

  void run(const Block& block) override {
    float* to = block.out.data;
    const Array<size_t>& offsets = memory_.route->sources.offsets;
    const bool by_port = domain->kind == Domain::Kind::links;
    for (const uint32_t node : memory_.awake.subspan(block.begin, block.end - block.begin)) {
      const size_t end = by_port ? offsets[node + 1] : node + 1;
      for (size_t row = by_port ? offsets[node] : node; row < end; ++row, to += width) fetch_(to, row);
    }
  }

 private:
  const Memory& memory_;
  Fetch fetch_;
};

class LetterNumber : public Operation {
 public:
  explicit LetterNumber(Operation* one_hot) : Operation(one_hot->domain, 1, {one_hot}) {}
  void run(const Block& block) override {
    const Tile letters = block.in[0];
    for (size_t row = 0; row < letters.rows; ++row)
      block.out.data[row] = static_cast<float>(kernels::argmax({letters.row(row), letters.width}));
  }
};

/// Stores the parts of the state that change, which are its inputs before the speech.
class Commit : public Operation {
 public:
  Commit(const std::vector<Operation*>& values, std::vector<size_t> parts, const Memory& memory)
      : Operation(values.front()->domain, 0, values), parts_(std::move(parts)), memory_(memory) {}

  void run(const Block& block) override {
    const Tile speech = block.in.back();
    for (size_t row = 0; row < speech.rows; ++row) {
      bool changed = false;
      for (size_t i = 0; i < parts_.size(); ++i) {
        float* const stored = memory_.state[parts_[i]].row(memory_.awake[block.begin + row]);
        changed =
            changed || std::memcmp(stored, block.in[i].row(row), block.in[i].width * sizeof(float)) != 0;
        if (changed) copy_state_row(stored, block.in[i].row(row), block.in[i].width);
      }
      float* const said = memory_.said.row(block.begin + row);
      copy_state_row(said, speech.row(row), speech.width);
      said[speech.width] = changed ? 1 : 0;
    }
  }

 private:
  std::vector<size_t> parts_;
  const Memory& memory_;
};

template <class Fetch>
Operation* fetched(Trace& trace, Domain* of, size_t width, const Memory& memory, Fetch fetch) {
  return trace.add<Fetched<Fetch>>(of, width, memory, fetch);
}

PortInbox inbox_of(Trace& trace, Domain* ports, const Turn& first, const Memory& memory) {
  const auto shown_at = [&memory](size_t link) {
    return memory.shown.row(memory.route->sources.items[link]);
  };
  const size_t width = first.message.width();
  const size_t features = trace.data.edge_features;
  const auto message = [=](float* to, size_t link) { copy_state_row(to, shown_at(link), width); };
  const auto edge = [&memory, features](float* to, size_t link) {
    copy_state_row(to, memory.edge_features.row(link), features);
  };
  PortInbox inbox{PortValue(fetched(trace, ports, width, memory, message)),
                  {},
                  PortValue(features > 0 ? fetched(trace, ports, features, memory, edge)
                                         : ops::constant(trace, ports, 1, 1))};
  if (!first.letter) return inbox;
  const size_t letters = first.letter->width();
  inbox.letters.emplace(fetched(trace, ports, letters, memory, [=](float* to, size_t link) {
    const auto number = static_cast<size_t>(shown_at(link)[width]);
    for (size_t letter = 0; letter < letters; ++letter) to[letter] = letter == number ? 1 : 0;
  }));
  return inbox;
}

std::vector<size_t> widths_of(const Turn& turn) {
  std::vector<size_t> widths;
  widths.reserve(turn.state.size());
  for (const NodeValue part : turn.state) widths.push_back(part.width());
  return widths;
}

}  // namespace

void require_alike(const Turn& first, const Turn& turn) {
  const auto outline = [](const Turn& of) {
    const auto width = [](const std::optional<NodeValue>& part) { return part ? part->width() : 0; };
    return std::tuple(widths_of(of), of.message.width(), width(of.letter), width(of.send_if), width(of.halt));
  };
  const auto is_flag = [](const std::optional<NodeValue>& part) { return !part || part->width() == 1; };
  if (outline(first) != outline(turn) || !is_flag(turn.send_if) || !is_flag(turn.halt)) {
    throw RunError(
        "every turn must have the parts and widths of the first, and one number each for send_if and halt");
  }
}

Speech speech_of(const Turn& turn) {
  Trace& trace = *turn.message.operation()->trace;
  const ops::Encoded sent = ops::encoded(turn.message.operation(), trace.options.message_bits);
  const auto constant = [&](float number) { return ops::constant(trace, sent.message->domain, 1, number); };
  return {ops::concatenate({sent.message,
                            turn.letter ? trace.add<LetterNumber>(turn.letter->operation()) : constant(0),
                            turn.send_if ? turn.send_if->operation() : constant(1),
                            turn.halt ? turn.halt->operation() : constant(0)}),
          sent.bits + (turn.letter ? id_bits(static_cast<int64_t>(turn.letter->width())) : 0)};
}

CompiledRound::CompiledRound(const Turn& first, const RoundCode& code)
    : trace_(first.message.operation()->trace->weights, first.message.operation()->trace->data,
             first.message.operation()->trace->options),
      widths_(widths_of(first)) {
  Domain* const awake = trace_.domain(
      {.kind = Domain::Kind::rows, .name = "awake", .find = [this](Scene& /*scene*/) -> const Rows& {
         return awake_rows_;
       }});
  Channel* const ports = trace_.channel({"awake/ports", awake, awake, Channel::Cost::local,
                                         [this](Scene& /*scene*/) -> const Route& { return awake_ports_; }});
  NodeState before;
  for (size_t part = 0; part < widths_.size(); ++part) {
    before.emplace_back(fetched(trace_, awake, widths_[part], memory_, [this, part](float* to, size_t node) {
      copy_state_row(to, memory_.state[part].row(node), memory_.state[part].width);
    }));
  }
  const Turn turn = code(Scope(trace_), before, inbox_of(trace_, &ports->links, first, memory_));
  require_alike(first, turn);

  std::vector<Operation*> results;
  std::vector<size_t> parts;
  for (size_t part = 0; part < widths_.size(); ++part) {
    changes_.push_back(turn.state[part].operation() != before[part].operation());
    if (!changes_.back()) continue;
    results.push_back(turn.state[part].operation());
    parts.push_back(part);
  }
  const Speech speech = speech_of(turn);
  results.push_back(speech.row);
  if (parts.empty() ||
      !std::ranges::all_of(results, [&](Operation* value) { return value->domain == awake; }))
    throw RunError("a round must make a new state and a message from its arguments alone");
  shown_width_ = speech.row->width - Speech::flags;
  message_bits_ = speech.bits;
  plan_.emplace(trace_, std::vector<Operation*>(),
                std::vector<Operation*>{trace_.add<Commit>(results, parts, memory_)});
}

size_t CompiledRound::changing_width() const {
  size_t width = 0;
  for (size_t part = 0; part < widths_.size(); ++part) width += changes_[part] ? widths_[part] : 0;
  return width;
}

void CompiledRound::begin(const Route& route, std::span<const Tile> first_state, Tile edge_features,
                          Tile changing) {
  memory_ = {
      .route = &route, .state = {first_state.begin(), first_state.end()}, .edge_features = edge_features};
  for (size_t part = 0, column = 0; part < widths_.size(); ++part) {
    if (!changes_[part]) continue;
    const size_t first = std::exchange(column, column + widths_[part]);
    memory_.state[part] = {changing.data + first, changing.rows, widths_[part], changing.width};
    kernels::copy(memory_.state[part], first_state[part]);
  }
}

void CompiledRound::run(Pass& pass, std::span<const uint32_t> awake, Tile shown, Tile said) {
  memory_.awake = awake;
  memory_.shown = shown;
  memory_.said = said;
  awake_rows_.keys.resize(awake.size());
  Lists<uint32_t>& ports = awake_ports_.sources;
  ports.offsets.resize(awake.size() + 1);
  for (size_t row = 0; row < awake.size(); ++row)
    ports.offsets[row + 1] = ports.offsets[row] + route().sources[awake[row]].size();
  ports.items.resize(ports.offsets.back());
  if (plan_) plan_->run(pass);
}

}  // namespace lockstep
