#include "models/answer.hpp"

#include "partitions/support/random.hpp"

namespace lockstep {
namespace {

template <class Item>
Array<Item>& all_items(Array<Item>& answer) {
  return answer;
}
template <class Item>
Array<Item>& all_items(Lists<Item>& answer) {
  return answer.items;
}

}  // namespace

void map_ids(Answer& answer, const std::function<GlobalId(GlobalId)>& replacement) {
  const auto replace = [&]<class Field>(Field& field) {
    if constexpr (std::is_same_v<Field, GlobalId>) field = field == no_node ? no_node : replacement(field);
  };
  std::visit(
      [&](auto& outputs) {
        for (auto& item : all_items(outputs)) for_each_field(item, replace);
      },
      answer);
}

uint64_t digest_of(const Share& share, const Answer& answer, size_t node) {
  const auto hash = [&](auto... field) {
    return hash_of(share.ids[node], std::bit_cast<uint64_t>(field)...);
  };
  uint64_t sum = 0;
  std::visit(
      [&](const auto& outputs) {
        for (const auto& item : items_of(outputs, node)) sum += std::apply(hash, fields_of(item));
      },
      answer);
  return sum;
}

uint64_t digest_of(const Share& share, const Answer& answer) {
  uint64_t sum = 0;
  for (size_t node = 0; node < share.owned; ++node) sum += digest_of(share, answer, node);
  return share.comm.sum(sum);
}

}  // namespace lockstep
