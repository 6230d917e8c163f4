#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "runtime/kernels/kernels.hpp"
#include "runtime/values/domain.hpp"
#include "runtime/values/weights.hpp"

namespace lockstep {

using kernels::Tile;

class Trace;

/// Large arrays that are used again from stage to stage, step to step and plan to plan.
class BufferPool {
 public:
  Array<float> take(size_t floats);
  void give_back(Array<float>&& buffer);

 private:
  std::multimap<size_t, Array<float>> free_;  // by size
};

/// One execution of a plan.
struct Pass {
  Scene& scene;
  Weights& weights;
  BufferPool& pool;
  uint64_t key = 0;                               // of this step's coins
  std::span<Array<float>> gradients = {};         // a flat gradient for each thread, added to
  std::optional<int64_t> batches_measured = {};   // set while batch norm measures its statistics afresh
  std::span<Array<double>> exact_gradients = {};  // with `exact_sums`: products add to these instead
  Transfers transfers = {};                       // halos in flight
  std::vector<Array<float>> in_flight = {};       // buffers to keep until they have arrived

  float* borrow_until_arrival(size_t floats) { return in_flight.emplace_back(pool.take(floats)).data(); }
  void await_arrival() {
    transfers.wait();
    for (Array<float>& buffer : in_flight) pool.give_back(std::move(buffer));
    in_flight.clear();
  }
};

/// The rows from `begin` up to `end` of an operation's root domain, with its tiles for them.
struct Block {
  Pass& pass;
  size_t begin;
  size_t end;
  int thread;
  Tile out;
  std::span<const Tile> in;
};

/// A deferred value: how to compute it from its inputs, and how its gradient flows back to them.
class Operation {
 public:
  enum class Mode {
    given,        // it lies in the scene or the weights
    blockwise,    // `run` computes a block of it
    accumulated,  // `run` takes in a block of `over`; `finish` gives the whole
    whole,        // `run` is called once, on the main thread, and may communicate
  };

  Operation(Domain* of, size_t columns, std::vector<Operation*> from, Mode how = Mode::blockwise)
      : domain(of), over(of), width(columns), inputs(std::move(from)), mode(how) {}
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() = default;

  /// Before the first block, on the main thread.
  virtual void prepare(Pass& /*pass*/) {}
  virtual void run(const Block& /*block*/) {}
  virtual void finish(Pass& /*pass*/, Tile /*out*/) {}
  virtual const float* given(Pass& /*pass*/) { return nullptr; }

  /// Whether an input is read at other rows than the block's, so that it must be complete and stored.
  virtual bool reads_whole(size_t /*input*/) const { return mode == Mode::whole; }
  /// The gradient of an input, given this value's; or null if none flows there.
  virtual Operation* gradient(size_t /*input*/, Operation* /*own*/) { return nullptr; }
  /// The operation that adds to the gradient of the weights which this one holds itself.
  virtual Operation* weight_gradient(Operation* /*own*/) { return nullptr; }

  Domain* domain;
  Domain* over;  // the domain whose blocks it runs on
  size_t width;
  std::vector<Operation*> inputs;
  Mode mode;
  Channel* channel = nullptr;  // the route that it uses
  bool cheap = false;          // computing it again costs less than reading it back
  bool in_place = false;       // it may overwrite an input of its own shape
  bool trainable = false;      // it depends on weights
  bool kept = false;           // on links: stored, rather than computed again where it is needed
  /// Of a gradient: each column sums to 0 over the rows of all ranks, whatever the inputs are.
  bool has_zero_column_sums = false;

  // Set by the trace.
  Trace* trace = nullptr;
  size_t index = 0;
  int round = 0;  // how many exchanges lie on the longest way to it
};

/// Sums of doubles that every thread adds to on its own.
class ThreadSums {
 public:
  void reset(size_t count);
  double* of(int thread) { return sums_.data() + thread * stride_; }
  /// Adds up the threads' sums, in order. Called once.
  std::span<double> total();

 private:
  Array<double> sums_;
  size_t count_ = 0;
  size_t stride_ = 0;
};

}  // namespace lockstep
