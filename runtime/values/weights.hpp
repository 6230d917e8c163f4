#pragma once

#include <string>
#include <vector>

#include "partitions/support/array.hpp"

namespace lockstep {

/// How a tensor starts: `centre` plus a uniform draw within `spread` of 0.
struct Initial {
  float centre = 0;
  float spread = 0;
};

/// A model's named tensors, in one flat array. The first trace of a model creates them.
class Weights {
 public:
  struct Tensor {
    std::string name;
    std::vector<size_t> shape;  // as PyTorch has it, and as files hold it
    bool transposed = false;    // a matrix of shape (out, in), held here with a row per input
    bool trained = true;        // false for running statistics
    Initial initial = {};
    size_t offset = 0;

    size_t size() const;
  };

  explicit Weights(uint64_t seed) : seed_(seed) {}

  /// The offset of the tensor of that name, which is added if it is new.
  size_t declare(Tensor tensor);
  /// Draws all tensors afresh. A tensor's values depend on the seed and its name alone.
  void reset(uint64_t seed);

  const std::vector<Tensor>& tensors() const { return tensors_; }
  size_t trained_count() const;

  /// A tensor's part of a flat array, such as `values` or a gradient, in file order; and the reverse.
  static Array<float> exported(const Tensor& tensor, const float* flat);
  static void import(const Tensor& tensor, const float* file_order, float* flat);

  Array<float> values;

 private:
  void draw(const Tensor& tensor);

  uint64_t seed_;
  std::vector<Tensor> tensors_;
};

}  // namespace lockstep
