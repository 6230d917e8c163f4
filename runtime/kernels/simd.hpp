#pragma once
// The widest vectors that the build targets. Every kernel is written once on these; a row's last, partial
// vector goes through the same arithmetic as the others, so a result never depends on where it lies.

#if defined(__AVX__)
#include <immintrin.h>
#endif

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace lockstep::simd {

#if defined(__AVX512F__)
constexpr std::size_t lanes = 16;
#elif defined(__AVX__)
constexpr std::size_t lanes = 8;
#else
constexpr std::size_t lanes = 4;
#endif

using Floats [[gnu::vector_size(4 * lanes)]] = float;
using Words [[gnu::vector_size(4 * lanes)]] = std::uint32_t;
using Flags [[gnu::vector_size(4 * lanes)]] = std::int32_t;
using HalfFloats [[gnu::vector_size(2 * lanes)]] = float;
using Doubles [[gnu::vector_size(4 * lanes)]] = double;

inline Floats splat(float value) { return value - Floats{}; }

inline Words lane_numbers() {
  Words numbers{};
  for (std::uint32_t lane = 0; lane < lanes; ++lane) numbers[lane] = lane;
  return numbers;
}

/// The first `count` lanes; the others are 0, and their memory is not touched.
inline Floats load(const void* from, std::size_t count = lanes) {
  Floats value{};
  if (__builtin_constant_p(count) != 0 && count == lanes) {
    std::memcpy(&value, from, sizeof value);
    return value;
  }
#if defined(__AVX512F__)
  return _mm512_maskz_loadu_ps(static_cast<__mmask16>((1U << count) - 1), from);
#elif defined(__AVX__)
  return _mm256_maskload_ps(static_cast<const float*>(from),
                            __m256i(lane_numbers() < static_cast<std::uint32_t>(count)));
#else
  std::memcpy(&value, from, count * sizeof(float));
  return value;
#endif
}

inline void store(float* to, Floats value, std::size_t count = lanes) {
  if (__builtin_constant_p(count) != 0 && count == lanes) {
    // Not memcpy, after which the compiler would have to read every pointer and size again.
    using Unaligned [[gnu::vector_size(4 * lanes), gnu::aligned(4)]] = float;
    *reinterpret_cast<Unaligned*>(to) = value;
    return;
  }
#if defined(__AVX512F__)
  _mm512_mask_storeu_ps(to, static_cast<__mmask16>((1U << count) - 1), value);
#elif defined(__AVX__)
  _mm256_maskstore_ps(to, __m256i(lane_numbers() < static_cast<std::uint32_t>(count)), value);
#else
  std::memcpy(to, &value, count * sizeof(float));
#endif
}

/// Bit i says whether lane i is above 0.
inline std::uint16_t positive_lanes(Floats value) {
#if defined(__AVX512F__)
  return _mm512_cmp_ps_mask(value, Floats{}, _CMP_GT_OQ);
#elif defined(__AVX__)
  return static_cast<std::uint16_t>(_mm256_movemask_ps(_mm256_cmp_ps(value, Floats{}, _CMP_GT_OQ)));
#else
  unsigned bits = 0;
  for (unsigned lane = 0; lane < lanes; ++lane) bits |= (value[lane] > 0 ? 1U : 0U) << lane;
  return static_cast<std::uint16_t>(bits);
#endif
}

/// Bit i says whether lane i is anything but 0, NaN included.
inline std::uint32_t nonzero_lanes(Floats value) {
#if defined(__AVX512F__)
  return _mm512_cmp_ps_mask(value, Floats{}, _CMP_NEQ_UQ);
#else
  return positive_lanes(value != 0 ? splat(1) : Floats{});
#endif
}

/// Rounded once where the build has an instruction for that, as dense products are.
inline Floats multiply_add(Floats a, Floats b, Floats sum) {
#if defined(__AVX512F__)
  return _mm512_fmadd_ps(a, b, sum);
#else
  return a * b + sum;
#endif
}

/// Lane i is lane `from[i]` of `value`.
inline Floats permuted(Floats value, Words from) {
#if defined(__AVX512F__)
  return _mm512_permutexvar_ps(__m512i(from), value);
#elif defined(__AVX2__)
  return _mm256_permutevar8x32_ps(value, __m256i(from));
#else
  Floats result{};
  for (std::size_t lane = 0; lane < lanes; ++lane) result[lane] = value[from[lane] % lanes];
  return result;
#endif
}

/// The lanes whose bit is set; 0 elsewhere.
inline Floats keep_lanes(Floats value, std::uint16_t bits) {
#if defined(__AVX512F__)
  return _mm512_maskz_mov_ps(bits, value);
#else
  return (((Words{} + bits) >> lane_numbers()) & 1U) != 0 ? value : Floats{};
#endif
}

/// A vector's lanes in double precision. Floats of like size add up exactly in it, and so in any order.
struct Wide {
  Doubles low{};
  Doubles high{};

  Wide() = default;
  explicit Wide(Floats value) {
#if defined(__AVX512DQ__)
    low = _mm512_cvtps_pd(_mm512_castps512_ps256(value));
    high = _mm512_cvtps_pd(_mm512_extractf32x8_ps(value, 1));
#else
    for (std::size_t lane = 0; lane < lanes / 2; ++lane) {
      low[lane] = value[lane];
      high[lane] = value[lanes / 2 + lane];
    }
#endif
  }
  void operator+=(const Wide& other) {
    low += other.low;
    high += other.high;
  }
  void operator+=(Floats value) { *this += Wide(value); }
  Wide times(const Wide& other) const {
    Wide product;
    product.low = low * other.low;
    product.high = high * other.high;
    return product;
  }
  double operator[](std::size_t lane) const { return lane < lanes / 2 ? low[lane] : high[lane - lanes / 2]; }
};

inline Floats rounded(Floats sum) { return sum; }
inline Floats rounded(const Wide& sum) {
  const HalfFloats low = __builtin_convertvector(sum.low, HalfFloats);
  const HalfFloats high = __builtin_convertvector(sum.high, HalfFloats);
#if defined(__AVX512DQ__)
  return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
#else
  Floats value{};
  for (std::size_t lane = 0; lane < lanes / 2; ++lane) {
    value[lane] = low[lane];
    value[lanes / 2 + lane] = high[lane];
  }
  return value;
#endif
}

inline float lane_sum(Floats value) {
#if defined(__AVX512F__)
  return _mm512_reduce_add_ps(value);
#else
  float sum = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane) sum += value[lane];
  return sum;
#endif
}

/// Calls `body(offset, count)` for each vector of [0, size).
template <class Body>
[[gnu::always_inline]] inline void for_vectors(std::size_t size, const Body& body) {
  std::size_t offset = 0;
  for (; offset + lanes <= size; offset += lanes) body(offset, lanes);
  if (offset < size) body(offset, size - offset);
}

}  // namespace lockstep::simd
