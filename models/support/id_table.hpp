#pragma once

#include <map>
#include <utility>
#include <vector>

#include "partitions/graph/ids.hpp"

namespace lockstep {

/// A node's own table by node id, whose memory follows the number of ids used: a map while they are few, and
/// then an array.
template <class Value>
class IdTable {
 public:
  /// An id below `nodes`. The reference holds until the next call.
  Value& at(GlobalId id, std::int64_t nodes) { return all_.empty() ? among_few(id, nodes) : all_[id]; }

  /// At least the number of ids used.
  std::size_t room() const { return few_.size() + all_.size(); }

  /// In ascending order. Unused ids may be among them, with the default value.
  void for_each(const auto& visit) const {
    for (const auto& [id, value] : few_) visit(id, value);
    for (std::int64_t id = 0; id < std::ssize(all_); ++id) visit(global_id(id), all_[id]);
  }

 private:
  [[gnu::noinline]] Value& among_few(GlobalId id, std::int64_t nodes) {
    if (8 * std::ssize(few_) < nodes) return few_[id];
    all_.resize(nodes);
    for (const auto& [known, value] : std::exchange(few_, {})) all_[known] = value;
    return all_[id];
  }

  std::map<GlobalId, Value> few_;
  std::vector<Value> all_;
};

}  // namespace lockstep
