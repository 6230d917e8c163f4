#include "runtime/values/stages.hpp"

#include <algorithm>

namespace lockstep {
namespace {

using Mode = Operation::Mode;
constexpr size_t nowhere = Staging::nowhere;

class Arrangement {
 public:
  explicit Arrangement(const Trace& trace) : trace_(trace), facts_(trace.operations().size()) {}

  Staging run(const std::vector<Operation*>& outputs, const std::vector<Operation*>& effects) && {
    for (Operation* output : outputs) of(output).anchored = true;
    for (Operation* effect : effects) of(effect).anchored = true;
    for (Operation* operation : anchors_in_order()) {
      const Facts& facts = of(operation);
      const bool whole = operation->mode == Mode::whole;
      if (stages_.empty() || whole || facts.time != time_ || stages_.back().root != operation->over->root()) {
        stages_.push_back({operation->over->root(), whole});
        time_ = facts.time;
      }
      if (facts.home == nowhere) compute(operation, stages_.size() - 1);
    }
    Staging staging{std::move(stages_), {}};
    for (const Facts& facts : facts_)
      staging.stored_by.push_back(facts.anchored || facts.stored ? facts.home : nowhere);
    return staging;
  }

 private:
  struct Facts {
    bool live = false;
    bool anchored = false;  // it must be complete and stored, and is computed as early as it can be
    bool stored = false;
    int64_t time = -1;        // the earliest at which it can run
    size_t home = nowhere;    // the first stage that computes it
    size_t latest = nowhere;  // and the last so far
  };

  Facts& of(const Operation* operation) { return facts_[operation->index]; }

  /// Whether `input` can be handed to its reader a block at a time.
  bool flows_into(const Operation* reader, size_t input) const {
    const Operation* const value = reader->inputs[input];
    return trace_.options.optimised && value->mode == Mode::blockwise && !reader->reads_whole(input) &&
           value->domain->root() == reader->over->root();
  }

  static std::vector<Operation*> decisions_of(const Operation* operation) {
    std::vector<Operation*> decisions{operation->over->root()->decided_by,
                                      operation->domain->root()->decided_by};
    if (operation->channel != nullptr)
      decisions.insert(decisions.end(),
                       {operation->channel->source->decided_by, operation->channel->target->decided_by});
    std::erase(decisions, nullptr);
    return decisions;
  }

  std::vector<Operation*> anchors_in_order() {
    const auto& operations = trace_.operations();
    for (auto next = operations.rbegin(); next != operations.rend(); ++next) {
      const Operation* const operation = next->get();
      Facts& facts = of(operation);
      facts.live |= facts.anchored;
      if (!facts.live) continue;
      facts.anchored |= operation->domain->kind == Domain::Kind::shared;
      for (Operation* decision : decisions_of(operation)) of(decision).anchored = true;
      for (size_t i = 0; i < operation->inputs.size(); ++i) {
        of(operation->inputs[i]).live = true;
        of(operation->inputs[i]).anchored |= !flows_into(operation, i);
      }
    }
    std::vector<Operation*> anchors;
    for (const auto& operation : operations) {
      if (!of(operation.get()).live) continue;
      set_time(operation.get());
      if (of(operation.get()).anchored && operation->mode != Mode::given) anchors.push_back(operation.get());
    }
    std::ranges::stable_sort(anchors, {}, [&](Operation* a) {
      return std::pair(of(a).time, std::string_view(a->over->root()->name));
    });
    return anchors;
  }

  /// Time goes in beats of three: shared values, then communication, then rows. That way chains with
  /// different preparations still meet in one stage.
  void set_time(const Operation* operation) {
    int64_t time = 0;
    for (const Operation* decision : decisions_of(operation)) time = std::max(time, of(decision).time + 1);
    for (size_t i = 0; i < operation->inputs.size(); ++i) {
      time = std::max(time, of(operation->inputs[i]).time + (flows_into(operation, i) ? 0 : 1));
    }
    if (operation->mode == Mode::given) {
      of(operation).time = time - 1;
      return;
    }
    int64_t beat = 2;
    if (operation->over->kind == Domain::Kind::shared) beat = 0;
    if (operation->mode == Mode::whole) beat = 1;
    of(operation).time = time + (beat - time % 3 + 3) % 3;
  }

  bool in_memory(const Operation* value) {
    return value->mode == Mode::given || of(value).anchored || of(value).stored;
  }

  /// Wide values on links are never stored unless the program asks: they would dwarf everything else.
  static bool must_stream(const Operation* value) {
    constexpr size_t narrow = 8;
    return value->domain->kind == Domain::Kind::links && value->width > narrow && !value->kept;
  }

  /// In floats per row of memory traffic, what it costs to have the inputs of `value` in `stage`.
  size_t cost_of_inputs(const Operation* value, size_t stage, int depth) {
    size_t cost = 0;
    for (const Operation* input : value->inputs) {
      if (input->domain->kind == Domain::Kind::shared || of(input).latest == stage) continue;
      size_t own = in_memory(input) ? input->width : 3 * input->width;  // a write costs two reads
      if (!in_memory(input) && input->cheap && depth > 0)
        own = std::min(own, cost_of_inputs(input, stage, depth - 1));
      cost += own;
    }
    return cost;
  }

  /// The earlier stage in which `value` is better computed, because it is smaller than what it is made from.
  size_t earlier_stage_for(const Operation* value, size_t stage) {
    if (must_stream(value) || value->channel != nullptr) return nowhere;
    size_t target = 0;
    size_t made_from = 0;
    for (const Operation* input : value->inputs) {
      if (input->mode == Mode::given) continue;
      if (of(input).home == nowhere) return nowhere;
      target = std::max(target, of(input).home);
      if (input->domain->kind != Domain::Kind::shared) made_from += input->width;
    }
    if (made_from <= value->width || target >= stage || stages_[target].whole) return nowhere;
    if (stages_[target].root != value->over->root()) return nowhere;
    const bool at_hand = std::ranges::all_of(value->inputs, [&](const Operation* input) {
      return of(input).home == target ? input->mode == Mode::blockwise : in_memory(input);
    });
    const bool all_stored =
        std::ranges::all_of(value->inputs, [&](const Operation* input) { return in_memory(input); });
    return at_hand && (!all_stored || made_from > 3 * value->width) ? target : nowhere;
  }

  void provide(Operation* value, size_t stage) {
    Facts& facts = of(value);
    if (value->mode == Mode::given || facts.latest == stage || (facts.home != nowhere && in_memory(value)))
      return;
    constexpr int deepest_chain = 4;
    if (facts.home == nowhere) {
      const size_t earlier = facts.anchored ? nowhere : earlier_stage_for(value, stage);
      if (earlier == nowhere) return compute(value, stage);
      place(value, earlier);
      facts.stored = true;
    } else if (must_stream(value) || (value->cheap && !value->kept &&
                                      cost_of_inputs(value, stage, deepest_chain) < 3 * value->width)) {
      compute(value, stage);
    } else {
      facts.stored = true;
    }
  }

  void compute(Operation* operation, size_t stage) {
    for (Operation* input : operation->inputs) provide(input, stage);
    place(operation, stage);
  }

  void place(Operation* operation, size_t stage) {
    stages_[stage].steps.push_back(operation);
    of(operation).home = std::min(of(operation).home, stage);
    of(operation).latest = stage;
  }

  const Trace& trace_;
  std::vector<Facts> facts_;
  std::vector<Stage> stages_;
  int64_t time_ = 0;
};

}  // namespace

Staging arrange_stages(const Trace& trace, const std::vector<Operation*>& outputs,
                       const std::vector<Operation*>& effects) {
  return Arrangement(trace).run(outputs, effects);
}

}  // namespace lockstep
