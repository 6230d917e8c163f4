#pragma once

#define R123_USE_SSE 0  // unused here, and its intrinsics headers take longer to parse than the rest
#include <Random123/philox.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string_view>
#include <utility>

namespace lockstep {

/// A bijection on 64-bit words in which every input bit reaches every output bit.
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31);
}

/// Hashes integers in order.
template <class... Rest>
constexpr std::uint64_t hash_of(std::uint64_t first, Rest... rest) {
  constexpr std::uint64_t odd_constant = 0x9e3779b97f4a7c15ULL;
  std::uint64_t state = mix(first + odd_constant);
  ((state = mix(state + odd_constant + static_cast<std::uint64_t>(rest))), ...);
  return state;
}

/// The key of all draws made for one purpose under one seed.
constexpr std::uint64_t random_key(std::uint64_t seed, std::string_view purpose) {
  for (const char letter : purpose) seed = hash_of(seed, letter);
  return seed;
}

/// Counter-based randomness: the draws depend on (key, subject) alone, never on who makes them or when.
class Coins {
 public:
  using result_type = std::uint64_t;
  Coins(std::uint64_t key, std::uint64_t subject) : key_(key), subject_(subject) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
  result_type operator()() {
    if (drawn_ % 2 == 0) pair_ = r123::Philox2x64()({{subject_, drawn_}}, {{key_}});
    return pair_[drawn_++ % 2];
  }

  /// Uniform in [0, bound).
  std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>((*this)()) * bound) >> 64);
  }
  /// Uniform in [0, 1).
  double real() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }
  bool chance(double probability) { return real() < probability; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log1p(-real()));
    return radius * std::cos(2 * std::numbers::pi * real());
  }

 private:
  std::uint64_t key_;
  std::uint64_t subject_;
  std::uint64_t drawn_ = 0;
  r123::Philox2x64::ctr_type pair_{};
};

/// Not std::shuffle, whose draws differ between standard libraries.
template <class Items>
void shuffle(Items&& items, Coins& coins) {
  for (std::size_t left = items.size(); left > 1; --left)
    std::swap(items[left - 1], items[coins.below(left)]);
}

/// A seeded shuffle of [0, size) that is evaluated at single places and needs no table: a Feistel network
/// on the next power of two, repeated until it lands in range.
class Permutation {
 public:
  Permutation(std::uint64_t key, std::uint64_t size)
      : key_(key), size_(size), bits_(size < 16 ? 4 : static_cast<int>(std::bit_width(size - 1))) {}

  std::uint64_t operator()(std::uint64_t x) const {
    do {
      for (int round = 0; round < rounds; ++round) x = stir(x, round);
    } while (x >= size_);
    return x;
  }
  std::uint64_t inverse(std::uint64_t x) const {
    do {
      for (int round = rounds - 1; round >= 0; --round) x = stir(x, round);
    } while (x >= size_);
    return x;
  }

 private:
  static constexpr int rounds = 4;

  /// Changes one half by a hash of the other, so it is its own inverse.
  std::uint64_t stir(std::uint64_t x, int round) const {
    const std::uint64_t low = (std::uint64_t{1} << (bits_ / 2)) - 1;
    const std::uint64_t high = (~std::uint64_t{0} >> (64 - bits_)) ^ low;
    const std::uint64_t kept = round % 2 == 0 ? low : high;
    return x ^ (mix((x & kept) + key_ * static_cast<std::uint64_t>(round + 1)) & (low ^ high ^ kept));
  }

  std::uint64_t key_;
  std::uint64_t size_;
  int bits_;
};

}  // namespace lockstep
