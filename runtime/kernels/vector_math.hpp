#pragma once

#include <Eigen/Core>
#include <bit>

#include "runtime/kernels/simd.hpp"

namespace lockstep::simd {

/// Applies one of Eigen's array functions. The array is one whole vector, so no lane takes a scalar path.
template <class Function>
[[gnu::always_inline]] inline Floats by_eigen(Floats x, const Function& function) {
  using Lanes = Eigen::Array<float, lanes, 1>;
  Lanes in;
  store(in.data(), x);
  const Lanes out = function(in);
  return load(out.data());
}

inline Floats exp(Floats x) {
  return by_eigen(x, [](const auto& a) { return a.exp(); });
}
inline Floats log(Floats x) {
  return by_eigen(x, [](const auto& a) { return a.log(); });
}
inline Floats log1p(Floats x) {
  return by_eigen(x, [](const auto& a) { return a.log1p(); });
}
inline Floats tanh(Floats x) {
  return by_eigen(x, [](const auto& a) { return a.tanh(); });
}
inline Floats sigmoid(Floats x) { return 1 / (1 + exp(-x)); }
inline Floats abs(Floats x) { return x < 0 ? -x : x; }

/// Exact, where Eigen's is an approximation.
inline Floats sqrt(Floats x) {
#if defined(__AVX512F__)
  return _mm512_sqrt_ps(x);
#else
  for (std::size_t lane = 0; lane < lanes; ++lane) x[lane] = __builtin_sqrtf(x[lane]);
  return x;
#endif
}

}  // namespace lockstep::simd
