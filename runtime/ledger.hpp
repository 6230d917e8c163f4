#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace lockstep {

/// As a round.
constexpr std::int64_t never = INT64_MAX;

/// ceil(log2 n), and at least 1.
constexpr int id_bits(std::int64_t nodes) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::max<std::int64_t>(nodes, 2) - 1)));
}

/// CONGEST's bits per edge, direction and round.
constexpr std::int64_t default_bandwidth(std::int64_t nodes) { return std::max(64, 4 * id_bits(nodes)); }

/// What a program cost, as written. Designed and learned programs are counted in the same terms.
struct Ledger {
  std::int64_t rounds = 0;            // the last exchange that carried a message
  std::int64_t messages = 0;          // one per edge, direction and round
  std::int64_t bits = 0;              // by declared widths
  std::int64_t collectives = 0;       // operations that are not local; never counted as rounds
  std::int64_t max_message_bits = 0;  // the least CONGEST bandwidth at which the program runs as it is

  /// One round of so many messages of one width, or nothing if there are none.
  static Ledger round_of(std::int64_t count, std::int64_t width) {
    if (count == 0) return {};
    return {.rounds = 1, .messages = count, .bits = count * width, .max_message_bits = width};
  }

  /// The cost of running `next` afterwards.
  Ledger& operator+=(const Ledger& next) {
    rounds += next.rounds;
    messages += next.messages;
    bits += next.bits;
    collectives += next.collectives;
    max_message_bits = std::max(max_message_bits, next.max_message_bits);
    return *this;
  }
  bool operator==(const Ledger&) const = default;
};

}  // namespace lockstep
