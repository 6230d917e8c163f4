#include "experiments/laboratory/answer_file.hpp"

#include <fmt/format.h>

#include "partitions/io/cells.hpp"
#include "partitions/io/npy.hpp"
#include "partitions/io/output_file.hpp"

namespace lockstep {
namespace {

bool is_npy(const std::string& path) { return get_suffix(path) == ".npy"; }

template <class Item>
struct Row {
  GlobalId node;
  Item item;
};

/// An edge is written once, as its first end sees it.
template <class Item>
bool is_written(GlobalId node, const Item& item) {
  if constexpr (std::is_same_v<Item, PortOutput>)
    return item.direction == Direction::both ? node < item.neighbour : item.direction == Direction::out;
  return true;
}

/// Collective: the rows of the nodes from `first` up to `last`, in order, with each rank holding a range.
template <class Item, class Outputs>
Array<Row<Item>> sorted_rows(const Share& share, const Outputs& outputs, int64_t first, int64_t last) {
  const Ranges ranges = Ranges::even(share.comm, last - first);
  Lists<Row<Item>> outgoing = group_items<Row<Item>>(share.comm.size(), [&](auto emit) {
    for (size_t node = 0; node < share.owned; ++node) {
      const GlobalId id = share.ids[node];
      if (id < first || id >= last) continue;
      for (const Item& item : items_of(outputs, node)) {
        if (is_written(id, item)) emit(ranges.owner(id - first), {id, item});
      }
    }
  });
  const Array<Row<Item>> received = all_to_all(share.comm, std::move(outgoing)).items;
  Lists<Row<Item>> rows = group_items<Row<Item>>(ranges.count(), [&](auto emit) {
    for (const Row<Item>& row : received) emit(row.node - first - ranges.begin(), row);
  });
  if constexpr (std::is_class_v<Item>) {
    for (size_t node = 0; node < rows.size(); ++node) {
      std::sort(rows.items.data() + rows.offsets[node], rows.items.data() + rows.offsets[node + 1],
                [](const Row<Item>& a, const Row<Item>& b) { return fields_of(a.item) < fields_of(b.item); });
    }
  }
  return std::move(rows.items);
}

/// Collective. A missing node or number is written as "inf".
template <class Item>
std::string as_csv(const Communicator& comm, const NodeNames& names, const Array<Row<Item>>& rows,
                   char delimiter) {
  Array<GlobalId> ids;
  for (const Row<Item>& row : rows) {
    ids.push_back(row.node);
    for_each_field(row.item, [&]<class Field>(Field field) {
      if constexpr (std::is_same_v<Field, GlobalId>) ids.push_back(field == no_node ? row.node : field);
    });
  }
  const Texts named = names.of(comm, ids);
  std::string text;
  size_t next_name = 0;
  for (const Row<Item>& row : rows) {
    append_cell(text, as_text(named[next_name++]), delimiter);
    for_each_field(row.item, [&]<class Field>(Field field) {
      text.push_back(delimiter);
      if constexpr (std::is_same_v<Field, GlobalId>) {
        const std::string_view name = as_text(named[next_name++]);
        append_cell(text, field == no_node ? "inf" : name, delimiter);
      } else if (std::is_integral_v<Field> && field == static_cast<Field>(unreachable)) {
        text.append("inf");
      } else {
        fmt::format_to(std::back_inserter(text), "{}", field);
      }
    });
    text.push_back('\n');
  }
  return text;
}

template <class Outputs>
void write_csv(const Share& share, const NodeNames& names, const Outputs& outputs, const std::string& path) {
  using Item = typename decltype(items_of(outputs, 0))::value_type;
  OutputFile file(share.comm, path);
  const char delimiter = get_table_delimiter(path);
  std::string header = "node,value";
  if constexpr (std::is_class_v<Item>) header = Item::header;
  std::ranges::replace(header, ',', delimiter);
  file.write_once(header + "\n");
  // In slices, since the text takes several times the memory of the answer.
  constexpr int64_t rows_per_slice = int64_t{1} << 22;
  int64_t rows = 0;
  for (size_t node = 0; node < share.owned; ++node) rows += std::ssize(items_of(outputs, node));
  const int64_t nodes = share.facts.nodes;
  const int64_t slice = nodes / (share.comm.max(rows) / rows_per_slice + 1) + 1;
  for (int64_t first = 0; first < nodes; first += slice) {
    file.write_in_turn(as_csv(share.comm, names,
                              sorted_rows<Item>(share, outputs, first, std::min(nodes, first + slice)),
                              delimiter));
  }
  file.commit();
}

}  // namespace

void require_answer_format(const Algorithm& algorithm, const std::string& path) {
  if (is_npy(path) && !algorithm.outputs_one_number)
    throw InputError("{} does not output one number per node, so it writes CSV and not .npy", algorithm.name);
}

void write_answer(const Share& share, const NodeNames& names, const Answer& answer, const std::string& path) {
  std::visit(
      [&]<class Outputs>(const Outputs& outputs) {
        using Item = typename decltype(items_of(outputs, 0))::value_type;
        if constexpr (!std::is_class_v<Item>) {
          if (is_npy(path)) {
            using Number = std::conditional_t<std::is_floating_point_v<Item>, double, int64_t>;
            const auto table = Table<Item>::scattered(share.comm, Ranges::even(share.comm, share.facts.nodes),
                                                      1, share.owned_ids(), outputs);
            return write_npy(share.comm, path, table.template as<Number>(), true);
          }
        }
        write_csv(share, names, outputs, path);
      },
      answer);
}

}  // namespace lockstep
