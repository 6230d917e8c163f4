#pragma once

#include <cstring>

#include "models/algorithm.hpp"

namespace lockstep::test {

/// Runs a program and returns a hash of each owned node's state.
using StateHasher = Array<uint64_t> (*)(const Question&);

/// Collective. For several local changes to the input, and each round r: no node more than r hops from a
/// change has another state after r rounds. As a control, in some round r >= 1 a node at exactly r hops does,
/// so information that travelled one hop too fast would be detected.
void expect_locality(const Declaration& needs, StateHasher hash_states);

/// Hashes the bytes of `value`, without padding. A type that owns memory counts as constant.
template <class T>
uint64_t hash_bytes(uint64_t hash, const T& value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    T copy = value;
#if __has_builtin(__builtin_clear_padding)
    __builtin_clear_padding(&copy);
#endif
    for (const std::byte byte : std::as_bytes(std::span(&copy, 1))) hash = hash_of(hash, byte);
  }
  return hash;
}

/// A distinct type, so that the test's unoptimised instantiation of the engine cannot replace the library's.
template <class Program>
struct StateProbe : Program {
  explicit StateProbe(const Program& program) : Program(program) {}
};

/// A hand-over is a collective, so of a chain only the first program is local.
template <class Program>
Array<uint64_t> hash_program_states(const Program& program, const Question& question) {
  if constexpr (Chained<Program>) {
    return hash_program_states(program_before(program), question);
  } else {
    const Share& share = question.share;
    const auto result =
        run_rounds(Wiring::for_broadcasts(share), StateProbe<Program>(program), question.options);
    Array<uint64_t> hashes(share.owned, 0);
    if constexpr (!std::is_trivially_copyable_v<typename Program::State>) {
      const Answer answer = answer_of(share, result);
      for (size_t node = 0; node < share.owned; ++node) hashes[node] = digest_of(share, answer, node);
    }
    for (size_t node = 0; node < share.owned; ++node) {
      hashes[node] = hash_bytes(hashes[node], result.states[node]);
      for (size_t port = 0; WithPortState<Program> && port < share.ports.degree(node); ++port)
        hashes[node] = hash_bytes(hashes[node], result.port_states[share.ports.offsets[node] + port]);
    }
    return hashes;
  }
}

template <class Program>
void expect_locality() {
  expect_locality(needs_of<Program>(), [](const Question& question) {
    return hash_program_states(make_program<Program>(question.parameters), question);
  });
}

}  // namespace lockstep::test
