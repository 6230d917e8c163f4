#include "partitions/graph/node_names.hpp"

#include <fmt/format.h>

#include "partitions/graph/id_index.hpp"
#include "partitions/graph/name_spellings.hpp"
#include "partitions/support/threads.hpp"

namespace lockstep {
namespace {

template <class Key>
Shuffle ask_holders(const Communicator& comm, const DistinctKeys<Key>& keys, std::span<const GlobalId> ids) {
  return {comm, ids.size(), [&](size_t i) { return keys.ranges().owner(ids[i]); }};
}

void push_number(Texts& texts, int64_t number) {
  const fmt::format_int digits(number);
  texts.push_back(std::string_view(digits.data(), digits.size()));
}

}  // namespace

NodeNames NodeNames::of_numbers(const Communicator& comm, std::span<int64_t> mentions) {
  const IdIndex index{std::span<const int64_t>(mentions)};
  DistinctKeys<int64_t> all(comm, index.ids());
  const int64_t first =
      comm.min(index.size() == 0 ? std::numeric_limits<int64_t>::max() : index.ids().front());
  const int64_t last = comm.max(index.size() == 0 ? std::numeric_limits<int64_t>::min() : index.ids().back());
  const int64_t count = all.ranges().total();
  if (count == 0) return {};
  NodeNames names(count, first);
  if (first + (count - 1) == last) {
    if (first != 0) parallel_for(mentions.size(), [&](size_t i) { mentions[i] -= first; });
    return names;
  }
  const Array<int64_t> ids = all.find(comm, index.ids());
  parallel_for(mentions.size(), [&](size_t i) { mentions[i] = ids[index.place(mentions[i])]; });
  names.listed_ = std::move(all);
  return names;
}

NodeNames NodeNames::of_texts(const Communicator& comm, std::span<const std::string_view> mentions,
                              Array<int64_t>& ids) {
  ids.resize(mentions.size());
  size_t numbers = 0;
  for (; numbers < mentions.size(); ++numbers) {
    const auto number = plain_integer(mentions[numbers]);
    if (!number) break;
    ids[numbers] = *number;
  }
  if (!comm.any(numbers < mentions.size())) return of_numbers(comm, ids);

  tsl::robin_map<std::string_view, int64_t, std::hash<std::string_view>, std::equal_to<>,
                 std::allocator<std::pair<std::string_view, int64_t>>, true>
      seen;
  for (size_t i = 0; i < mentions.size(); ++i) {
    ids[i] = seen.try_emplace(mentions[i], static_cast<int64_t>(seen.size())).first->second;
  }
  Array<std::pair<std::string_view, int64_t>> entries(seen.begin(), seen.end());
  std::sort(entries.begin(), entries.end());
  Array<std::string_view> sorted;
  for (const auto& entry : entries) sorted.push_back(entry.first);
  DistinctKeys<std::string_view> all(comm, sorted);
  const Array<int64_t> places = all.find(comm, sorted);
  Array<int64_t> id_of(entries.size());
  for (size_t i = 0; i < entries.size(); ++i) id_of[entries[i].second] = places[i];
  for (int64_t& id : ids) id = id_of[id];
  NodeNames names(all.ranges().total(), 0);
  names.listed_ = std::move(all);
  return names;
}

std::optional<int64_t> NodeNames::counts_from() const {
  if (std::holds_alternative<std::monostate>(listed_)) return first_;
  return std::nullopt;
}

Texts NodeNames::of(const Communicator& comm, std::span<const GlobalId> ids) const {
  const auto id_at = [&](size_t i) { return ids[i]; };
  if (const auto* texts = std::get_if<DistinctKeys<std::string_view>>(&listed_)) {
    Shuffle shuffle = ask_holders(comm, *texts, ids);
    const auto asked = shuffle.send(id_at);
    return shuffle.reply_lists<char>([&](size_t i) { return texts->at(asked[i]); });
  }
  Texts names;
  if (const auto* numbers = std::get_if<DistinctKeys<int64_t>>(&listed_)) {
    Shuffle shuffle = ask_holders(comm, *numbers, ids);
    const auto asked = shuffle.send(id_at);
    for (const int64_t name : shuffle.reply([&](size_t i) { return numbers->at(asked[i]); })) {
      push_number(names, name);
    }
  } else {
    for (const GlobalId id : ids) push_number(names, first_ + id);
  }
  return names;
}

std::string NodeNames::of(const Communicator& comm, GlobalId id) const {
  return std::string(as_text(of(comm, std::span(&id, 1))[0]));
}

Array<int64_t> NodeNames::find(const Communicator& comm, std::span<const std::string_view> names) const {
  if (const auto* texts = std::get_if<DistinctKeys<std::string_view>>(&listed_)) {
    Array<int64_t> ids = texts->find(comm, names);
    if (!comm.any(std::ranges::contains(ids, -1))) return ids;
    std::vector<std::string> aliases;
    for (const std::string_view name : names)
      aliases.push_back(get_name_alias(name).value_or(std::string(name)));
    const Array<int64_t> alias_ids =
        texts->find(comm, Array<std::string_view>(aliases.begin(), aliases.end()));
    for (size_t i = 0; i < ids.size(); ++i) ids[i] = ids[i] >= 0 ? ids[i] : alias_ids[i];
    return ids;
  }
  constexpr int64_t never_a_name = std::numeric_limits<int64_t>::min();
  Array<int64_t> values;
  for (const std::string_view name : names) values.push_back(parse_integer_name(name).value_or(never_a_name));
  if (const auto* numbers = std::get_if<DistinctKeys<int64_t>>(&listed_)) return numbers->find(comm, values);
  for (int64_t& value : values)
    value = value >= first_ && value <= first_ + (count_ - 1) ? value - first_ : -1;
  return values;
}

}  // namespace lockstep
