#pragma once

#include "partitions/mpi/communicator.hpp"
#include "runtime/rounds/program.hpp"

namespace lockstep {

/// One thread's part of a round's collective. `total` is collective, and gives nothing if no node
/// contributed.
template <class Kind>
struct Contributions {
  int64_t value = Kind::neutral;
  int64_t count = 0;

  void add(int64_t contributed) {
    value = Kind::of(value, contributed);
    ++count;
  }
  void take(Contributions& other) {
    value = Kind::of(value, std::exchange(other.value, Kind::neutral));
    count += std::exchange(other.count, 0);
  }
  std::optional<int64_t> total(const Communicator& comm) && {
    constexpr bool sums = std::is_same_v<Kind, Sum<int64_t>>;
    static_assert(sums || std::is_same_v<Kind, Least<int64_t>>,
                  "a Collective is Sum<int64_t>, Least<int64_t> or DistinctCount");
    std::array<int64_t, 2> both{value, -count};
    comm.reduce(sums ? Reduction::sum : Reduction::min, both);
    return both[1] < 0 ? std::optional(both[0]) : std::nullopt;
  }
};

/// Collective: the number of different values over all ranks.
int64_t count_distinct(const Communicator& comm, std::span<const int64_t> values);

template <>
struct Contributions<DistinctCount> {
  Array<int64_t> values;

  void add(int64_t contributed) { values.push_back(contributed); }
  void take(Contributions& other) {
    append(values, other.values);
    other.values.clear();
  }
  std::optional<int64_t> total(const Communicator& comm) && {
    const int64_t count = count_distinct(comm, values);
    return count > 0 ? std::optional(count) : std::nullopt;
  }
};

template <class Program>
struct CollectiveOf {
  using Type = Sum<int64_t>;  // never contributed to
};
template <WithCollective Program>
struct CollectiveOf<Program> {
  using Type = typename Program::Collective;
};

}  // namespace lockstep
