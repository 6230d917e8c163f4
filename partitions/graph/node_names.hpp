#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "partitions/graph/ids.hpp"
#include "partitions/mpi/distinct.hpp"

namespace lockstep {

/// A name that is an integer as `std::to_string` writes it. "007" and "+7" are text.
inline std::optional<int64_t> plain_integer(std::string_view name) {
  const bool negative = name.starts_with('-');
  name.remove_prefix(negative ? 1 : 0);
  constexpr size_t most_digits = 19;
  if (name.empty() || name.size() > most_digits || (name[0] == '0' && (negative || name.size() > 1))) {
    return std::nullopt;
  }
  uint64_t value = 0;
  for (const char c : name) {
    const auto digit = static_cast<unsigned>(c - '0');
    if (digit > 9) return std::nullopt;
    value = value * 10 + digit;
  }
  if (static_cast<int64_t>(value) < 0) return std::nullopt;
  return negative ? -static_cast<int64_t>(value) : static_cast<int64_t>(value);
}

/// What the input calls each node. The names are spread over the ranks, so look-ups are collective.
class NodeNames {
 public:
  NodeNames() = default;
  /// The names first, first + 1, ...
  NodeNames(int64_t count, int64_t first) : count_(count), first_(first) {}

  /// Collective: the nodes are the distinct names among all ranks' `mentions`, which become their ids.
  static NodeNames of_numbers(const Communicator& comm, std::span<int64_t> mentions);
  static NodeNames of_texts(const Communicator& comm, std::span<const std::string_view> mentions,
                            Array<int64_t>& ids);

  int64_t count() const { return count_; }
  /// The first name, if the names are consecutive integers.
  std::optional<int64_t> counts_from() const;
  bool are_numbers() const { return !std::holds_alternative<DistinctKeys<std::string_view>>(listed_); }

  Texts of(const Communicator& comm, std::span<const GlobalId> ids) const;
  std::string of(const Communicator& comm, GlobalId id) const;
  /// The id of each name, or -1.
  Array<int64_t> find(const Communicator& comm, std::span<const std::string_view> names) const;

 private:
  int64_t count_ = 0;
  int64_t first_ = 0;
  std::variant<std::monostate, DistinctKeys<int64_t>, DistinctKeys<std::string_view>> listed_;
};

}  // namespace lockstep
