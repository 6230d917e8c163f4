// Masks are hashed afresh wherever they are needed, which costs less than reading stored ones.
#include <bit>

#include "partitions/support/random.hpp"
#include "runtime/kernels/kernels.hpp"
#include "runtime/kernels/simd.hpp"

namespace lockstep::kernels {
namespace {

using simd::Floats;
using simd::Words;

class RowMask {
 public:
  RowMask(Dropout dropout, uint64_t row_key)
      : key_(mix(dropout.key + row_key * 0x9e3779b97f4a7c15ULL)),
        threshold_(static_cast<uint32_t>(static_cast<double>(dropout.probability) * 0x1p32)),
        scale_(1 / (1 - dropout.probability)) {}

  /// `spread` is the columns times `spreader`.
  Floats operator()(Floats values, Words spread) const {
    Words hash = spread + static_cast<uint32_t>(key_);
    hash = (hash ^ (hash >> 16)) * 0x7feb352dU;
    hash = (hash ^ (hash >> 15) ^ static_cast<uint32_t>(key_ >> 32)) * 0x846ca68bU;
    return hash >= threshold_ ? values * scale_ : Floats{};
  }

  static constexpr uint32_t spreader = 0x9e3779b9U;

 private:
  uint64_t key_;
  uint32_t threshold_;
  float scale_;
};

}  // namespace

[[gnu::flatten]] void drop(Dropout dropout, Tile out, Tile x, const uint64_t* row_keys) {
  const Words first_columns = simd::lane_numbers() * RowMask::spreader;
  for (size_t row = 0; row < x.rows; ++row) {
    const RowMask mask(dropout, row_keys[row]);
    Words spread = first_columns;
    simd::for_vectors(x.width, [&, to = out.row(row), from = x.row(row)](size_t at, size_t count) {
      simd::store(to + at, mask(simd::load(from + at, count), spread), count);
      spread += static_cast<uint32_t>(simd::lanes * RowMask::spreader);
    });
  }
}

[[gnu::flatten]] void drop_entries(Dropout dropout, float* out, const float* values, Links entries,
                                   size_t rows, const uint64_t* row_keys) {
  const uint32_t* const columns = entries.sources + entries.offsets[0];
  for (size_t row = 0; row < rows; ++row) {
    const RowMask mask(dropout, row_keys[row]);
    const size_t first = entries.offsets[row] - entries.offsets[0];
    simd::for_vectors(entries.offsets[row + 1] - entries.offsets[row], [=](size_t at, size_t count) {
      const Words spread = std::bit_cast<Words>(simd::load(columns + first + at, count)) * RowMask::spreader;
      simd::store(out + first + at, mask(simd::load(values + first + at, count), spread), count);
    });
  }
}

}  // namespace lockstep::kernels
