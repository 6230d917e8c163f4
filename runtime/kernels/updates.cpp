#include "runtime/kernels/kernels.hpp"
#include "runtime/kernels/vector_math.hpp"

namespace lockstep::kernels {

[[gnu::flatten]] void adam(AdamStep step, float* weights, const float* gradient, float* first, float* second,
                           size_t count) {
  using simd::load;
  simd::for_vectors(count, [=](size_t at, size_t n) {
    const simd::Floats g = load(gradient + at, n);
    const simd::Floats mean = step.first_decay * load(first + at, n) + (1 - step.first_decay) * g;
    const simd::Floats square = step.second_decay * load(second + at, n) + (1 - step.second_decay) * g * g;
    simd::store(first + at, mean, n);
    simd::store(second + at, square, n);
    const simd::Floats size = simd::sqrt(square * step.second_correction) + step.epsilon;
    simd::store(weights + at, load(weights + at, n) - step.rate * mean / size, n);
  });
}

}  // namespace lockstep::kernels
