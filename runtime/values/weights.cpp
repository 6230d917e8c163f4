#include "runtime/values/weights.hpp"

#include <algorithm>
#include <numeric>

#include "partitions/support/errors.hpp"
#include "partitions/support/random.hpp"
#include "runtime/kernels/kernels.hpp"

namespace lockstep {

size_t Weights::Tensor::size() const {
  return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies<>());
}

size_t Weights::declare(Tensor tensor) {
  const auto known = std::ranges::find(tensors_, tensor.name, &Tensor::name);
  if (known != tensors_.end()) {
    if (known->shape != tensor.shape)
      throw RunError("the model uses the weights '{}' in two shapes", tensor.name);
    return known->offset;
  }
  constexpr size_t cache_line_floats = 16;
  constexpr double copies = 6;  // gradients, moments and the best so far
  require_memory(copies * sizeof(float) * static_cast<double>(values.size() + tensor.size()),
                 "the model's weights");
  tensor.offset = values.size();
  values.resize(
      tensor.offset + (tensor.size() + cache_line_floats - 1) / cache_line_floats * cache_line_floats, 0);
  draw(tensors_.emplace_back(std::move(tensor)));
  return tensors_.back().offset;
}

void Weights::reset(uint64_t seed) {
  seed_ = seed;
  for (const Tensor& tensor : tensors_) draw(tensor);
}

void Weights::draw(const Tensor& tensor) {
  Coins coins(random_key(seed_, "weights"), random_key(0, tensor.name));
  std::generate_n(values.data() + tensor.offset, tensor.size(), [&] {
    return tensor.initial.centre + tensor.initial.spread * static_cast<float>(2 * coins.real() - 1);
  });
}

size_t Weights::trained_count() const {
  size_t count = 0;
  for (const Tensor& tensor : tensors_) count += tensor.trained ? tensor.size() : 0;
  return count;
}

Array<float> Weights::exported(const Tensor& tensor, const float* flat) {
  Array<float> part(flat + tensor.offset, flat + tensor.offset + tensor.size());
  if (tensor.transposed)
    kernels::transpose(part.data(), flat + tensor.offset, tensor.shape[1], tensor.shape[0]);
  return part;
}

void Weights::import(const Tensor& tensor, const float* file_order, float* flat) {
  if (tensor.transposed) {
    kernels::transpose(flat + tensor.offset, file_order, tensor.shape[0], tensor.shape[1]);
  } else {
    std::copy_n(file_order, tensor.size(), flat + tensor.offset);
  }
}

}  // namespace lockstep
