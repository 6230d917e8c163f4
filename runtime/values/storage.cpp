#include "runtime/values/storage.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace lockstep {
namespace {

using Mode = Operation::Mode;

class StagePlacer {
 public:
  /// `needed_later` holds the stored values that later stages, or the caller, read.
  StagePlacer(const Staging& staging, size_t index, const std::set<const Operation*>& needed_later)
      : stage_(staging.stages[index]),
        staging_(staging),
        index_(index),
        needed_later_(needed_later),
        placed_{stage_.root, stage_.whole} {
    for (size_t step = 0; step < stage_.steps.size(); ++step) {
      for (const Operation* input : stage_.steps[step]->inputs) last_read_[input] = step;
    }
  }

  PlacedStage run() && {
    for (size_t step = 0; step < stage_.steps.size(); ++step) {
      Operation* const operation = stage_.steps[step];
      for (size_t i = 0; i < operation->inputs.size(); ++i) {
        if (operation->reads_whole(i)) read_whole_.insert(operation->inputs[i]);
      }
    }
    for (size_t step = 0; step < stage_.steps.size(); ++step) place_step(step);
    std::erase_if(placed_.frees, [&](const Operation* value) { return replaced_.contains(value); });
    return std::move(placed_);
  }

 private:
  void place_step(size_t step) {
    Operation* const operation = stage_.steps[step];
    std::vector<Place> inputs;
    for (size_t i = 0; i < operation->inputs.size(); ++i) {
      Operation* const input = operation->inputs[i];
      const bool whole = operation->reads_whole(i) || input->domain->kind == Domain::Kind::shared;
      const auto slot = slot_of_.find(input);
      inputs.push_back(slot != slot_of_.end()
                           ? Place{input, Place::Kind::scratch, slot->second}
                           : Place{input, whole ? Place::Kind::whole : Place::Kind::block});
    }
    const auto release_inputs = [&] {
      for (const Place& input : inputs) {
        const bool stays = input.kind != Place::Kind::scratch &&
                           (input.value->mode == Mode::given || needed_later_.contains(input.value));
        const auto last = last_read_.find(input.value);
        if (stays || last == last_read_.end() || last->second != step) continue;
        last_read_.erase(last);
        give_up(input);
      }
    };
    if (operation->in_place) release_inputs();
    const Place out = staging_.stored_by[operation->index] == index_ ? place_in_memory(operation)
                                                                     : place_in_scratch(operation);
    release_inputs();
    placed_.steps.push_back({operation, out, std::move(inputs)});
  }

  /// Spent places of one shape, the latest last.
  struct Spent {
    std::vector<size_t> slots;
    std::vector<Operation*> stored;  // of which the stage reads no rows but each block's own
  };
  Spent& spent_like(const Operation* value) { return spent_[{value->domain, value->width}]; }

  void give_up(const Place& place) {
    if (place.kind == Place::Kind::scratch) return spent_like(place.value).slots.push_back(place.slot);
    placed_.frees.push_back(place.value);
    if (place.kind == Place::Kind::block && !read_whole_.contains(place.value))
      spent_like(place.value).stored.push_back(place.value);
  }

  Place place_in_memory(Operation* value) {
    // Writing over rows that were just read saves fetching the lines that are written.
    Operation* replaced = nullptr;
    if (auto& stored = spent_like(value).stored; value->mode == Mode::blockwise && !stored.empty()) {
      replaced_.insert(replaced = stored.back());
      stored.pop_back();
    }
    placed_.stores.push_back({value, replaced});
    const bool by_block = value->mode == Mode::blockwise && value->domain->kind != Domain::Kind::shared;
    if (!needed_later_.contains(value) && !last_read_.contains(value)) placed_.frees.push_back(value);
    return {value, by_block ? Place::Kind::block : Place::Kind::whole};
  }

  Place place_in_scratch(Operation* value) {
    std::vector<size_t>& slots = spent_like(value).slots;
    if (slots.empty()) {
      slots.push_back(placed_.slots.size());
      placed_.slots.push_back({value->domain, value->width});
    }
    const size_t slot = slot_of_[value] = slots.back();
    slots.pop_back();
    return {value, Place::Kind::scratch, slot};
  }

  const Stage& stage_;
  const Staging& staging_;
  size_t index_;
  const std::set<const Operation*>& needed_later_;
  PlacedStage placed_;
  std::map<const Operation*, size_t> last_read_;
  std::map<const Operation*, size_t> slot_of_;
  std::set<const Operation*> read_whole_;
  std::map<std::pair<const Domain*, size_t>, Spent> spent_;
  std::set<const Operation*> replaced_;
};

}  // namespace

std::vector<PlacedStage> place_values(const Staging& staging, const std::vector<Operation*>& outputs) {
  std::set<const Operation*> needed_later(outputs.begin(), outputs.end());
  std::vector<PlacedStage> placed;
  for (size_t index = staging.stages.size(); index-- > 0;) {
    placed.push_back(StagePlacer(staging, index, needed_later).run());
    for (const PlacedStage::Step& step : placed.back().steps) {
      for (const Place& input : step.in) {
        if (input.kind != Place::Kind::scratch) needed_later.insert(input.value);
      }
    }
  }
  std::ranges::reverse(placed);
  return placed;
}

}  // namespace lockstep
