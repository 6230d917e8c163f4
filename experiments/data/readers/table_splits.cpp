#include "experiments/data/readers/table_splits.hpp"

#include "experiments/data/readers/files.hpp"

namespace lockstep {
namespace {

using RoleLists = std::array<Array<int64_t>, 3>;

std::optional<bool> parse_mask_cell(std::string_view cell) {
  if (cell.empty()) return false;
  if (const auto number = to_real(cell); number == 0 || number == 1) return number == 1;
  return parse_boolean(cell);
}

/// Collective.
void merge_split(RoleLists lists, const std::string& source, Dataset& data) {
  const Graph& graph = data.graph;
  for (size_t row = 0; row < data.split.values.size(); ++row) {
    const Role role = data.split.values[row];
    if (role != Role::none) lists.at(get_role_index(role)).push_back(data.split.rows.begin() + row);
  }
  data.split = split_from_lists(graph.comm, graph.facts.nodes, lists, source);
}

}  // namespace

std::vector<size_t> find_split_columns(const TextTable& table) {
  const TableLayout& layout = table.layout();
  const auto is_role = [](std::string_view cell) {
    return parse_role(cell).value_or(Role::none) != Role::none;
  };
  const auto is_invalid_role = [](std::string_view cell) { return !parse_role(cell); };
  const auto is_invalid_mask = [](std::string_view cell) { return !parse_mask_cell(cell); };
  std::vector<size_t> columns;
  std::vector<size_t> masks;
  bool has_training_mask = false;
  for (size_t column = 0; column < layout.header.size(); ++column) {
    const std::string& heading = layout.header[column];
    const std::optional<Role> role = parse_split_name(heading);
    if (role && layout.share_of(column, is_invalid_mask) < 0.5) {
      masks.push_back(column);
      has_training_mask = has_training_mask || role == Role::train;
    } else if (find_column({heading}, {"split"}) ||
               (find_column({heading}, {"set", "subset", "role", "partition", "mask", "stage", "phase",
                                        "fold", "data split", "dataset", "split name", "splits"}) &&
                layout.share_of(column, is_role) > layout.share_of(column, is_invalid_role))) {
      columns.push_back(column);
    }
  }
  // A column such as "test" or "valid" alone is an ordinary feature or label.
  const auto is_named_mask = [&](size_t column) { return lowercase(layout.header[column]).contains("mask"); };
  if ((has_training_mask && masks.size() > 1) || std::ranges::any_of(masks, is_named_mask))
    append(columns, masks);
  return columns;
}

void read_split_columns(TextTable& table, const Array<int64_t>& node_ids, Dataset& data) {
  for (const size_t column : find_split_columns(table)) {
    const std::optional<Role> mask_role = parse_split_name(table.layout().header[column]);
    const Array<Role> roles = table.parse_rows<Role>(
        [&](std::string_view /*line*/, const TextTable::Cells& cells, Array<Role>& output) {
          if (mask_role) {
            const std::optional<bool> is_member = parse_mask_cell(cells[column]);
            if (!is_member)
              throw BadLine("the mask value {} is not 0, 1, true or false", in_quotes(cells[column]));
            output.push_back(*is_member ? *mask_role : Role::none);
          } else {
            const std::optional<Role> role = parse_role(cells[column]);
            if (!role) throw BadLine("the split {} is not train, valid or test", in_quotes(cells[column]));
            output.push_back(*role);
          }
        });
    RoleLists lists;
    for (size_t row = 0; row < roles.size(); ++row) {
      if (roles[row] != Role::none) lists.at(get_role_index(roles[row])).push_back(node_ids[row]);
    }
    merge_split(std::move(lists), table.label(), data);
  }
}

void read_split_lists(const SplitFiles& files, Dataset& data) {
  const Graph& graph = data.graph;
  for (size_t part = 0; part < files.size(); ++part) {
    if (!files.at(part)) continue;
    const TextFile text(graph.comm, *files.at(part));
    using Names = std::vector<std::string>;
    Names names;
    for (const Names& piece : text.parse<Names>(1, [](Names& output, std::string_view line) {
           CellSplitter splitter;
           const CellSplitter::Cells& cells = splitter.split(line, ',');
           if (cells.size() > 1)
             throw BadLine("{} has {} fields, expected one node name", in_quotes(line), cells.size());
           if (!cells.empty()) output.emplace_back(cells.front());
         }))
      append(names, piece);
    const Array<int64_t> ids =
        graph.names.find(graph.comm, Array<std::string_view>(names.begin(), names.end()));
    RoleLists lists;
    graph.comm.together([&] {
      for (size_t i = 0; i < ids.size(); ++i) {
        if (ids[i] >= 0) {
          lists.at(part).push_back(ids[i]);
        } else if (!find_key_column({names[i]})) {
          throw InputError("{}: the graph has no node {}", text.label(), in_quotes(names[i]));
        }
      }
    });
    merge_split(std::move(lists), text.label(), data);
  }
}

}  // namespace lockstep
