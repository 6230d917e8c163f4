#pragma once

#include <array>

#include "runtime/kernels/simd.hpp"

namespace lockstep::simd {

/// Columns that a kernel takes through all rows at once, with their constants in registers.
template <std::size_t count, bool whole>
struct Strip {
  static constexpr std::size_t vectors = count;
  std::size_t first;
  std::size_t partial = 0;  // the floats of a strip that is no whole vector

  /// Calls `body(vector, column, floats)`.
  template <class Body>
  [[gnu::always_inline]] void each(const Body& body) const {
#pragma GCC unroll 16
    for (std::size_t v = 0; v < vectors; ++v) body(v, first + v * lanes, whole ? lanes : partial);
  }
  std::array<Floats, vectors> of(const float* row) const {
    std::array<Floats, vectors> values{};
    each([&](std::size_t v, std::size_t at, std::size_t floats) { values[v] = load(row + at, floats); });
    return values;
  }
};

/// Wide strips read memory in order, which a single vector of each row does not.
template <class Body>
[[gnu::always_inline]] inline void for_strips(std::size_t width, const Body& body) {
  std::size_t at = 0;
  for (; at + 4 * lanes <= width; at += 4 * lanes) body(Strip<4, true>{at});
  for (; at + 2 * lanes <= width; at += 2 * lanes) body(Strip<2, true>{at});
  for (; at + lanes <= width; at += lanes) body(Strip<1, true>{at});
  if (at < width) body(Strip<1, false>{at, width - at});
}

}  // namespace lockstep::simd
