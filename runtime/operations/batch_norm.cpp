#include <cmath>
#include <numeric>

#include "runtime/kernels/exact_sums.hpp"
#include "runtime/operations/operations.hpp"

namespace lockstep::ops {
namespace {

constexpr double epsilon = 1e-5;
constexpr double momentum = 0.1;

struct Running {
  size_t mean;
  size_t variance;
};

void set_moments(Tile out, size_t column, double mean, double variance) {
  out.data[column] = static_cast<float>(mean);
  out.data[out.width / 2 + column] = static_cast<float>(1 / std::sqrt(variance + epsilon));
}

class RunningMoments : public Operation {
 public:
  RunningMoments(Value x, Running running)
      : Operation(&x->trace->shared, 2 * x->width, {}), running_(running) {}

  void run(const Block& block) override {
    const float* const weights = block.pass.weights.values.data();
    for (size_t column = 0; column < width / 2; ++column) {
      set_moments(block.out, column, weights[running_.mean + column], weights[running_.variance + column]);
    }
  }

 private:
  Running running_;
};

/// `inputs`, and last the multiplicity of the first one's rows if they have any.
std::vector<Value> with_counts(std::vector<Value> inputs) {
  if (Value counts = inputs[0]->domain->multiplicity) inputs.push_back(counts);
  return inputs;
}

const float* counts_of(const Operation& operation, const Block& block) {
  return operation.over->multiplicity != nullptr ? block.in.back().data : nullptr;
}

/// Sums over the rows of all ranks; the last one counts the rows.
class GlobalSums : public Operation {
 public:
  GlobalSums(const std::vector<Value>& from, size_t columns)
      : Operation(&from[0]->trace->shared, columns, with_counts(from), Mode::accumulated),
        doubles_per_sum_(from[0]->trace->options.exact_sums ? kernels::exact::limb_count : 1),
        count_offset_(2 * from[0]->width * doubles_per_sum_) {
    over = from[0]->domain;
  }
  void prepare(Pass& /*pass*/) override { sums_.reset(count_offset_ + doubles_per_sum_); }

 protected:
  /// Counts the block's rows, and gives the sums to add them to.
  double* sums_of(const Block& block) {
    double* const sums = sums_.of(block.thread);
    const float* const counts = counts_of(*this, block);
    const size_t rows = block.in[0].rows;
    sums[count_offset_] +=
        counts != nullptr ? std::reduce(counts, counts + rows, 0.0) : static_cast<double>(rows);
    return sums;
  }
  std::span<double> own_total() { return sums_.total(); }
  /// Collective: the sums over all ranks, computed in place from this rank's `own_total`.
  std::span<double> reduce_sums(const Communicator& comm, std::span<double> sums) const {
    comm.reduce(Reduction::sum, sums);
    return trace->options.exact_sums ? kernels::exact::round_sums(sums) : sums;
  }

 private:
  size_t doubles_per_sum_;
  size_t count_offset_;
  ThreadSums sums_;
};

class BatchMoments : public GlobalSums {
 public:
  BatchMoments(Value x, Running running) : GlobalSums({x}, 2 * x->width), running_(running) {}

  void run(const Block& block) override {
    const auto add_moments = trace->options.exact_sums ? kernels::exact::add_moments : kernels::add_moments;
    add_moments(sums_of(block), block.in[0], counts_of(*this, block));
  }
  void finish(Pass& pass, Tile out) override {
    const std::span<double> sums = reduce_sums(pass.scene.share.comm, own_total());
    const double rows = std::max(1.0, sums.back());
    const double share =
        pass.batches_measured ? 1 / static_cast<double>(*pass.batches_measured + 1) : momentum;
    const auto blend = [share](float& running, double value) {
      running = static_cast<float>(running + share * (value - running));
    };
    for (size_t column = 0; column < width / 2; ++column) {
      const double mean = sums[column] / rows;
      const double variance = std::max(0.0, sums[width / 2 + column] / rows - mean * mean);
      set_moments(out, column, mean, variance);
      if (rows < 2) continue;
      blend(pass.weights.values[running_.mean + column], mean);
      blend(pass.weights.values[running_.variance + column],
            pass.batches_measured ? variance : variance * rows / (rows - 1));
    }
  }

 private:
  Running running_;
};

/// This rank's part of the gradients of the shift and the scale, as `sum_rows` defines it, and then their
/// means over all ranks' rows.
class GradientMoments : public GlobalSums {
 public:
  GradientMoments(Value own, Value x, Value moments) : GlobalSums({own, x, moments}, 4 * x->width) {}

  void run(const Block& block) override {
    const auto add_moments =
        trace->options.exact_sums ? kernels::exact::add_gradient_moments : kernels::add_gradient_moments;
    add_moments(sums_of(block), block.in[0], block.in[1], block.in[2].data);
  }
  void finish(Pass& pass, Tile out) override {
    std::span<double> sums = own_total();
    std::copy_n(sums.begin(), width / 2, out.data);
    // Running statistics do not depend on the batch, so no gradient flows through them.
    const bool by_batch = trace->options.training;
    const Communicator& comm = pass.scene.share.comm;
    if (by_batch || trace->options.exact_sums) sums = reduce_sums(comm, sums);
    for (size_t i = 0; trace->options.exact_sums && i < width / 2; ++i)
      out.data[i] = comm.is_root() ? static_cast<float>(sums[i]) : 0;
    const double factor = by_batch ? 1 / std::max(1.0, sums.back()) : 0;
    for (size_t i = 0; i < width / 2; ++i) out.data[width / 2 + i] = static_cast<float>(sums[i] * factor);
  }
};

class NormalisedGradient : public Operation {
 public:
  NormalisedGradient(Value own, Value x, Value moments, Value scale, Value sums)
      : Operation(x->domain, x->width, with_counts({own, x, moments, scale, sums})) {
    in_place = true;
    has_zero_column_sums = x->trace->options.training;  // the batch's mean is subtracted
  }
  void run(const Block& b) override {
    kernels::normalise_gradient(b.out, b.in[0], b.in[1], b.in[2].data, b.in[3].data, b.in[4].data + 2 * width,
                                counts_of(*this, b));
  }
};

class Normalised : public Operation {
 public:
  Normalised(Value x, Value moments, Value scale, Value shift)
      : Operation(x->domain, x->width, {x, moments, scale, shift}) {
    cheap = in_place = true;
  }

  void run(const Block& b) override {
    kernels::normalise(b.out, b.in[0], b.in[1].data, b.in[2].data, b.in[3].data);
  }
  Value gradient(size_t input, Value own) override {
    if (sums_ == nullptr) sums_ = trace->add<GradientMoments>(own, inputs[0], inputs[1]);
    if (input == 0) return trace->add<NormalisedGradient>(own, inputs[0], inputs[1], inputs[2], sums_);
    // What flows through the moments is in the gradient of x already.
    return input == 1 ? nullptr : slice(sums_, input == 2 ? width : 0, width);
  }

 private:
  Value sums_ = nullptr;
};

}  // namespace

Value batch_norm(Value x, Value scale, Value shift, size_t running_mean, size_t running_variance) {
  Trace& trace = *x->trace;
  const Running running{running_mean, running_variance};
  if (!trace.options.training)
    return trace.add<Normalised>(x, trace.add<RunningMoments>(x, running), scale, shift);
  trace.count_collective();
  return trace.add<Normalised>(x, trace.add<BatchMoments>(x, running), scale, shift);
}

bool has_batch_norm(const Trace& trace) {
  return std::ranges::any_of(trace.operations(), [](const auto& operation) {
    return dynamic_cast<BatchMoments*>(operation.get()) != nullptr;
  });
}

}  // namespace lockstep::ops
