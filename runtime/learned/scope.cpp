#include "runtime/learned/scope.hpp"

#include <cmath>

#include "runtime/operations/operations.hpp"

namespace lockstep {

Scope Scope::operator/(const std::string& name) const {
  Scope inner = *this;
  inner.prefix_.append(name).push_back('.');
  return inner;
}

SharedValue Scope::tensor(const std::string& name, const std::vector<size_t>& shape, float centre,
                          float spread) const {
  return SharedValue(
      ops::parameter(*trace_, {.name = prefix_ + name, .shape = shape, .initial = {centre, spread}}));
}

Operation* Scope::project(Operation* x, size_t width, Start start) const {
  const auto inputs = static_cast<float>(x->width);
  float spread = std::sqrt(3.0F);
  if (start != Start::unit)
    spread = std::sqrt(start == Start::glorot ? 6 / (inputs + static_cast<float>(width)) : 1 / inputs);
  const size_t matrix = trace_->weights.declare(
      {.name = prefix_ + "weight", .shape = {width, x->width}, .transposed = true, .initial = {0, spread}});
  return ops::linear({x, matrix, width});
}

Operation* Scope::batch_norm(Operation* x) const {
  const auto running = [&](const std::string& name, float start) {
    return trace_->weights.declare(
        {.name = prefix_ + name, .shape = {x->width}, .trained = false, .initial = {start, 0}});
  };
  Operation* const scale = tensor("weight", {x->width}, 1).operation();
  Operation* const shift = tensor("bias", {x->width}).operation();
  const size_t mean = running("running_mean", 0);
  return ops::batch_norm(x, scale, shift, mean, running("running_var", 1));
}

}  // namespace lockstep
