#include "runtime/values/plan.hpp"

#include "partitions/support/threads.hpp"

namespace lockstep {
namespace {

using Mode = Operation::Mode;

size_t round_up(size_t value, size_t step) { return (value + step - 1) / step * step; }

/// How many leading rows a stage can compute before the halos have arrived.
size_t rows_before_arrival(const PlacedStage& stage) {
  size_t rows = stage.root->size();
  for (const PlacedStage::Step& step : stage.steps) {
    for (const Place& input : step.in) {
      const Domain& domain = *input.value->domain;
      if (domain.kind == Domain::Kind::ghosts) rows = std::min(rows, domain.channel->route->interior());
      if (domain.kind == Domain::Kind::exports && domain.size() > 0) {
        rows = std::min<size_t>(rows, *std::ranges::min_element(domain.channel->route->halo.exported));
      }
    }
  }
  return rows == stage.root->size() ? rows : rows / kernels::product_rows() * kernels::product_rows();
}

/// How a stage's blocks are sized: by its widest values on rows and on links.
struct BlockShape {
  size_t row_width = 1;
  size_t link_width = 0;
  const Domain* stored_links = nullptr;  // the widest link values' domain
  const Route* route = nullptr;          // the one whose links are most of the work

  explicit BlockShape(const PlacedStage& stage) {
    for (const PlacedStage::Step& step : stage.steps) {
      const Operation& operation = *step.operation;
      if (operation.domain->kind == Domain::Kind::rows) row_width = std::max(row_width, operation.width);
      if (operation.domain->kind == Domain::Kind::links && operation.width > link_width) {
        link_width = operation.width;
        stored_links = operation.domain;
      }
      const Channel* const channel = operation.channel;
      if (channel != nullptr && channel->target == stage.root &&
          (route == nullptr || channel->route->links() > route->links())) {
        route = channel->route;
      }
    }
  }
};

}  // namespace

Plan::Plan(Trace& trace, std::vector<Operation*> outputs, const std::vector<Operation*>& effects)
    : trace_(trace),
      outputs_(std::move(outputs)),
      stages_(place_values(arrange_stages(trace, outputs_, effects), outputs_)),
      buffers_(trace.operations().size()),
      data_(trace.operations().size()) {}

std::vector<Array<float>> Plan::run(Pass& pass) {
  trace_.unbind();
  threads_.resize(thread_count());
  for (const PlacedStage& stage : stages_) {
    begin_stage(stage, pass);
    if (stage.whole || stage.root->kind == Domain::Kind::shared) {
      run_block(stage, pass, {0, 1, 0});
    } else {
      const size_t early = pass.scene.share.comm.size() > 1 ? rows_before_arrival(stage) : 0;
      run_rows(stage, pass, 0, early);
      pass.await_arrival();
      run_rows(stage, pass, early, stage.root->size());
    }
    for (const PlacedStage::Step& step : stage.steps) {
      if (step.operation->mode == Mode::accumulated) step.operation->finish(pass, tile(step.out, {}));
    }
    for (const Operation* value : stage.frees) {
      // A halo may still be on its way from the value.
      Array<float>& buffer = buffers_[value->index];
      if (buffer.empty()) continue;
      stage.whole ? pass.in_flight.push_back(std::move(buffer)) : pass.pool.give_back(std::move(buffer));
    }
  }
  pass.await_arrival();
  std::vector<Array<float>> results;
  results.reserve(outputs_.size());
  for (Operation* output : outputs_) results.push_back(std::move(buffers_[output->index]));
  return results;
}

void Plan::begin_stage(const PlacedStage& stage, Pass& pass) {
  for (const PlacedStage::Step& step : stage.steps) {
    Operation& operation = *step.operation;
    operation.domain->bind(pass.scene);
    operation.over->bind(pass.scene);
    if (operation.channel != nullptr) operation.channel->bind(pass.scene);
    for (const Place& input : step.in) {
      input.value->domain->bind(pass.scene);
      // Tiles do not tell constant from changeable rows; no step writes to a given value.
      if (input.value->mode == Mode::given)
        data_[input.value->index] = const_cast<float*>(input.value->given(pass));
    }
    operation.prepare(pass);
  }
  for (const auto [value, replaces] : stage.stores) {
    if (replaces != nullptr) pass.await_arrival();
    Array<float>& buffer = buffers_[value->index];
    buffer = replaces != nullptr ? std::move(buffers_[replaces->index])
                                 : pass.pool.take(value->domain->size() * value->width);
    data_[value->index] = buffer.data();
  }
}

void Plan::run_rows(const PlacedStage& stage, Pass& pass, size_t begin, size_t end) {
  if (begin == end) return;
  const int threads = cut_blocks(stage, begin, end);
  lay_out_scratch(stage, threads);
  on_threads(threads, [&](int thread) {
    for (const BlockRange& range : blocks_) {
      if (range.thread == thread) run_block(stage, pass, range);
    }
  });
}

/// Blocks go to threads by a fixed rule, since each thread sums its own gradients and a run must repeat bit
/// for bit. Returns how many threads have any.
int Plan::cut_blocks(const PlacedStage& stage, size_t begin, size_t end) {
  const BlockShape shape(stage);
  const size_t quantum = kernels::product_rows();
  constexpr size_t floats_per_block = 6144;
  constexpr size_t link_floats_per_block = 32768;
  const size_t most_rows = std::clamp<size_t>(floats_per_block / shape.row_width, 96, 384);
  const size_t count = round_up((end - begin + most_rows - 1) / most_rows, thread_count());
  const size_t rows = round_up((end - begin + count - 1) / count, quantum);

  blocks_.clear();
  // Each thread takes one stretch of rows, so that it finds most of what it reads in its own cache.
  constexpr size_t links_per_row_of_work = 12;
  const auto work_before = [&](size_t row) {
    return links_per_row_of_work * row + (shape.route != nullptr ? shape.route->sources.offsets[row] : 0);
  };
  const size_t work = work_before(end) - work_before(begin);
  for (size_t first = begin; first < end; first = blocks_.back().end) {
    size_t last = std::min(end, first + rows);
    if (shape.stored_links != nullptr) {
      const Array<size_t>& offsets = shape.stored_links->channel->route->sources.offsets;
      const size_t limit = offsets[first] + link_floats_per_block / shape.link_width;
      const size_t fitting =
          std::upper_bound(&offsets[first + 1], &offsets[last] + 1, limit) - &offsets[first + 1];
      if (first + fitting < last)
        last = first + (fitting > quantum ? fitting / quantum * quantum : std::max<size_t>(1, fitting));
    }
    const size_t middle = (work_before(first) + work_before(last)) / 2 - work_before(begin);
    const int previous = blocks_.empty() ? -1 : blocks_.back().thread;
    blocks_.push_back(
        {first, last, std::min(previous + 1, static_cast<int>(middle * thread_count() / work))});
  }
  return blocks_.back().thread + 1;
}

void Plan::lay_out_scratch(const PlacedStage& stage, int threads) {
  slot_offsets_.assign(1, 0);
  for (const PlacedStage::Slot& slot : stage.slots) {
    size_t rows = 0;
    for (const BlockRange& range : blocks_)
      rows = std::max(rows, slot.domain->first_of(range.end) - slot.domain->first_of(range.begin));
    // The extra lines keep slots from starting in the same cache sets.
    slot_offsets_.push_back(slot_offsets_.back() + round_up(rows * slot.width, 16) + 80);
  }
  for (ThreadSpace& space : std::span(threads_).first(threads)) {
    if (space.scratch.size() < slot_offsets_.back()) space.scratch = Array<float>(2 * slot_offsets_.back());
  }
}

void Plan::run_block(const PlacedStage& stage, Pass& pass, const BlockRange& range) {
  std::vector<Tile>& tiles = threads_[range.thread].tiles;
  for (const PlacedStage::Step& step : stage.steps) {
    tiles.clear();
    for (const Place& input : step.in) tiles.push_back(tile(input, range));
    step.operation->run({pass, range.begin, range.end, range.thread, tile(step.out, range), tiles});
  }
}

Tile Plan::tile(const Place& place, const BlockRange& range) {
  const Domain& domain = *place.value->domain;
  const size_t width = place.value->width;
  float* const stored = data_[place.value->index];
  if (place.kind == Place::Kind::whole)
    return {stored, domain.size(), width, domain.kind == Domain::Kind::shared ? 0 : width};
  const size_t first = domain.first_of(range.begin);
  const size_t rows = domain.first_of(range.end) - first;
  if (place.kind == Place::Kind::block) return {stored + first * width, rows, width};
  return {threads_[range.thread].scratch.data() + slot_offsets_[place.slot], rows, width};
}

}  // namespace lockstep
