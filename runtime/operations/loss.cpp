#include "runtime/operations/operations.hpp"

namespace lockstep::ops {
namespace {

/// `x` with each row cut into `parts` rows.
Tile cut(Tile x, size_t parts) { return {x.data, x.rows * parts, x.width / parts}; }

class LossGradient : public Operation {
 public:
  LossGradient(kernels::Loss kind, Value own, Value predictions, Value targets)
      : Operation(predictions->domain, predictions->width, {own, predictions, targets}), kind_(kind) {}

  void run(const Block& b) override {
    const size_t parts = b.in[0].width;
    kernels::loss_gradient(kind_, cut(b.out, parts), cut(b.in[0], parts), cut(b.in[1], parts),
                           cut(b.in[2], parts));
  }

 private:
  kernels::Loss kind_;
};

/// A column for each of the predictions that lie side by side, as their targets do.
class Losses : public Operation {
 public:
  Losses(kernels::Loss kind, Value predictions, Value targets, size_t count)
      : Operation(predictions->domain, count, {predictions, targets}), kind_(kind) {}

  void run(const Block& b) override {
    kernels::loss(kind_, cut(b.out, width), cut(b.in[0], width), cut(b.in[1], width));
  }
  Value gradient(size_t /*input*/, Value own) override {
    return trace->add<LossGradient>(kind_, own, inputs[0], inputs[1]);
  }

 private:
  kernels::Loss kind_;
};

}  // namespace

Value losses(kernels::Loss kind, Value predictions, Value target, size_t count) {
  return target->trace->add<Losses>(kind, predictions, concatenate(std::vector(count, target)), count);
}

}  // namespace lockstep::ops
