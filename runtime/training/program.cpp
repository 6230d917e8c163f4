#include "runtime/training/program.hpp"

#include <cmath>

#include "partitions/support/errors.hpp"
#include "partitions/support/threads.hpp"
#include "runtime/kernels/exact_sums.hpp"
#include "runtime/operations/choices.hpp"

namespace lockstep {
namespace {

ModelOutput traced(Trace& trace, const ForwardCode& code) {
  ModelOutput result = code(Learner(trace), Scope(trace));
  // An input has no buffer of its own that could be handed out.
  if (result.prediction->mode == Operation::Mode::given) result.prediction = ops::detach(result.prediction);
  return result;
}

Operation* with_auxiliary(kernels::Loss kind, Operation* main, const ModelOutput& output,
                          Operation* targets) {
  if (output.auxiliary->domain != main->domain || output.auxiliary->width % output.prediction->width != 0)
    throw RunError("the model's auxiliary predictions are not of the shape of its main one");
  const size_t count = output.auxiliary->width / output.prediction->width;
  const NodeValue others(ops::losses(kind, output.auxiliary, targets, count));
  const NodeValue own = (1 - output.auxiliary_share) * NodeValue(main);
  return (own + output.auxiliary_share / static_cast<float>(count) * sum_columns(others)).operation();
}

Operation* with_penalty(Operation* losses, const ModelOutput& output, Operation* targets) {
  if (output.penalty->domain != losses->domain || output.penalty->width != 1)
    throw RunError("the model's penalty is not one number for each row that it predicts");
  // Only rows with a known target count in the mean. The others' is NaN, which differs from itself.
  Operation* const known = ops::sum_groups(ops::combine(kernels::Binary::equal, targets, targets), 1);
  Operation* const penalty = ops::times(output.penalty, ops::positive(known));
  return output.ignores_labels ? penalty : ops::add(losses, penalty);
}

}  // namespace

Predictor::Predictor(Weights& weights, BufferPool& pool, const DataShape& shape, const TraceOptions& options,
                     const ForwardCode& code)
    : pool_(pool),
      trace_(weights, shape, options),
      output_(traced(trace_, code).prediction),
      plan_(trace_, {output_}) {}

Predictor::Prediction Predictor::run(Scene& scene, uint64_t key) {
  release();
  scene.begin_pass(key);
  memory_.require_fit(trace_, scene);
  Pass pass{scene, trace_.weights, pool_, key};
  result_ = std::move(plan_.run(pass).front());
  return {*output_->domain->rows, {result_.data(), output_->domain->size(), output_->width}};
}

Differentiator::Differentiator(Weights& weights, BufferPool& pool, const DataShape& shape,
                               const TraceOptions& options, const ForwardCode& code, kernels::Loss loss,
                               bool weighted, Passes passes)
    : pool_(pool), trace_(weights, shape, options), passes_(passes), plan_(compile(code, loss, weighted)) {}

Plan Differentiator::compile(const ForwardCode& code, kernels::Loss loss, bool weighted) {
  const ModelOutput output = traced(trace_, code);
  Operation* const prediction = output.prediction;
  const size_t width = loss == kernels::Loss::cross_entropy ? 1 : prediction->width;
  targets_ = ops::named_input(trace_, prediction->domain, width, "targets");
  Operation* losses = ops::losses(loss, prediction, targets_);
  if (output.auxiliary != nullptr) losses = with_auxiliary(loss, losses, output, targets_);
  if (weighted) losses = ops::times(losses, ops::named_input(trace_, losses->domain, 1, "loss weights"));
  if (output.penalty != nullptr) losses = with_penalty(losses, output, targets_);
  Operation* const total = ops::sum_rows(losses);
  if (passes_ == Passes::forward) return {trace_, {total}};
  return {trace_, {total}, trace_.differentiate(losses)};
}

double Differentiator::run(Scene& scene, uint64_t key, std::optional<int64_t> batches_measured) {
  scene.begin_pass(key);
  memory_.require_fit(trace_, scene);
  const size_t size = passes_ == Passes::both ? trace_.weights.values.size() : 0;
  gradients_.resize(thread_count());
  exact_gradients_.resize(thread_count());
  on_threads(thread_count(), [&](int thread) {
    gradients_[thread].assign(size, 0);
    exact_gradients_[thread].assign(trace_.options.exact_sums ? size * kernels::exact::limb_count : 0, 0);
  });
  Pass pass{scene, trace_.weights, pool_, key, gradients_, batches_measured, exact_gradients_};
  Array<float> loss = std::move(plan_.run(pass).front());

  const std::span targets(targets_->given(pass), targets_->domain->size() * targets_->width);
  const auto known = std::ranges::count_if(targets, [](float target) { return !std::isnan(target); });
  std::array<double, 2> totals{loss[0], static_cast<double>(known)};
  pool_.give_back(std::move(loss));
  scene.share.comm.reduce(Reduction::sum, totals);
  known_targets_ = totals[1];
  const double scale = 1 / std::max(1.0, known_targets_);
  if (passes_ == Passes::forward) return totals[0] * scale;
  if (trace_.options.exact_sums) {
    reduce_exact_gradients(scene.share.comm, scale);
  } else {
    reduce_gradients(scene.share.comm, scale);
  }
  return totals[0] * scale;
}

void Differentiator::reduce_gradients(const Communicator& comm, double scale) {
  parallel_chunks(gradient().size(), size_t{1} << 16, [&](size_t begin, size_t end, int /*thread*/) {
    const auto part = [&](int thread) { return Tile{gradients_[thread].data() + begin, 1, end - begin}; };
    for (int thread = 1; thread < thread_count(); ++thread)
      kernels::combine(kernels::Binary::add, part(0), part(0), part(thread));
    kernels::apply({kernels::Function::affine, static_cast<float>(scale)}, part(0), part(0));
  });
  comm.reduce(Reduction::sum, gradient());
}

void Differentiator::reduce_exact_gradients(const Communicator& comm, double scale) {
  Array<double>& sums = exact_gradients_.front();
  for (int thread = 0; thread < thread_count(); ++thread) {
    if (thread > 0) std::ranges::transform(sums, exact_gradients_[thread], sums.begin(), std::plus());
    for (size_t index = 0; index < gradients_[thread].size(); ++index)
      kernels::exact::add_term(&sums[index * kernels::exact::limb_count], gradients_[thread][index]);
  }
  comm.reduce(Reduction::sum, sums);
  std::ranges::transform(kernels::exact::round_sums(sums), gradient().begin(),
                         [scale](double sum) { return static_cast<float>(scale * sum); });
}

bool Differentiator::has_batch_norm() const { return ops::has_batch_norm(trace_); }

}  // namespace lockstep
