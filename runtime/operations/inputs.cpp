#include "runtime/operations/operations.hpp"

namespace lockstep::ops {
namespace {

class Input : public Operation {
 public:
  Input(Domain* of, size_t columns, std::function<const float*(Scene&)> find)
      : Operation(of, columns, {}, Mode::given), find_(std::move(find)) {}
  const float* given(Pass& pass) override { return find_(pass.scene); }

 private:
  std::function<const float*(Scene&)> find_;
};

class Constant : public Operation {
 public:
  Constant(Domain* of, size_t columns, float number) : Operation(of, columns, {}), number_(number) {
    cheap = true;
  }
  void run(const Block& block) override { std::fill_n(block.out.data, block.out.size(), number_); }

 private:
  float number_;
};

class AddToGradient : public Operation {
 public:
  AddToGradient(Value part, size_t offset) : Operation(part->domain, 0, {part}), offset_(offset) {}
  void run(const Block& block) override {
    const Tile sum{block.pass.gradients[0].data() + offset_, 1, block.in[0].width};
    kernels::combine(kernels::Binary::add, sum, sum, block.in[0]);
  }

 private:
  size_t offset_;
};

class Parameter : public Operation {
 public:
  Parameter(Domain* shared, const Weights::Tensor& tensor, size_t offset)
      : Operation(shared, tensor.size(), {}, Mode::given), offset_(offset) {
    trainable = tensor.trained;
  }
  const float* given(Pass& pass) override { return pass.weights.values.data() + offset_; }
  Value weight_gradient(Value own) override { return trace->add<AddToGradient>(own, offset_); }

 private:
  size_t offset_;
};

}  // namespace

Value input(Trace& trace, Domain* domain, size_t width, std::function<const float*(Scene&)> find) {
  return trace.add<Input>(domain, width, std::move(find));
}

Value planned_input(Trace& trace, Domain* domain, size_t width, const std::string& key,
                    std::function<Array<float>(Scene&)> make) {
  return input(trace, domain, width, [key, make = std::move(make)](Scene& scene) {
    return scene.planned(key, [&] { return make(scene); }).data();
  });
}

Value named_input(Trace& trace, Domain* domain, size_t width, const std::string& name) {
  return planned_input(trace, domain, width, "input/" + domain->name + "/" + name,
                       [=](Scene& scene) { return scene.inputs.at(name)(*domain->rows); });
}

Value constant(Trace& trace, Domain* domain, size_t width, float number) {
  return trace.add<Constant>(domain, width, number);
}

Value parameter(Trace& trace, const Weights::Tensor& tensor) {
  return trace.add<Parameter>(&trace.shared, tensor, trace.weights.declare(tensor));
}

}  // namespace lockstep::ops
