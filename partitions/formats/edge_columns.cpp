#include "partitions/formats/edge_columns.hpp"

#include <map>
#include <set>

#include "partitions/formats/attribute_dict.hpp"
#include "partitions/formats/edge_attributes.hpp"
#include "partitions/graph/name_spellings.hpp"

namespace lockstep {
namespace {

std::optional<EdgeColumns> find_endpoint_columns(const std::vector<std::string>& header) {
  static const std::vector<std::pair<std::string_view, std::string_view>> pairs = {
      {"source", "target"}, {"src", "dst"},   {"src", "dest"},           {"src", "tgt"},
      {"src", "trg"},       {"from", "to"},   {"source", "destination"}, {"source", "dest"},
      {"source", "sink"},   {"start", "end"}, {"origin", "destination"}, {"origin", "dest"},
      {"tail", "head"},     {"u", "v"},       {"sender", "receiver"},    {"citing", "cited"},
      {"1", "2"},           {"a", "b"}};
  // Most calls are for rows of data, which this text rejects without a search per heading.
  const std::string text = lowercase(joined(header));
  if (text.find_first_not_of("0123456789.,+-e ") == std::string::npos) return std::nullopt;
  for (const auto& [first, second] : pairs) {
    if (!text.contains(first) || !text.contains(second)) continue;
    const bool needs_stem = first == "1" || first == "a";
    for (const std::string_view stem : {"", "node", "id", "nodeid", "vertex", "user", "name"}) {
      if (stem.empty() && needs_stem) continue;
      const auto find = [&](std::string_view word) {
        return find_column(header, {fmt::format("{}{}", word, stem), fmt::format("{}{}", stem, word)});
      };
      const auto source = find(first);
      const auto target = source ? find(second) : std::nullopt;
      if (!target) continue;
      // In a knowledge graph's "head, relation, tail" the head is the source, unlike in an arc's "tail,
      // head".
      if (first == "tail" && find_column(header, {"relation"})) return EdgeColumns{*target, *source};
      return EdgeColumns{*source, *target};
    }
  }
  return std::nullopt;
}

bool is_attribute_dict(std::string_view cell) { return cell.starts_with('{') && cell.ends_with('}'); }

/// "[1, 2]" or "1 2 3".
bool is_neighbor_list(std::string_view cell) {
  return (cell.starts_with('[') && cell.ends_with(']')) ||
         (cell.find_first_not_of("0123456789 ,;|") == std::string_view::npos && !looks_numeric(cell) &&
          !cell.empty());
}

/// Whether the sample could be (row index, source, target) as well as (source, target, weight).
bool may_start_with_row_index(const TableLayout& layout) {
  if (!layout.has_row_index() || layout.sample.size() < 3) return false;
  std::array<std::set<int64_t>, 2> ids;
  for (const std::vector<std::string>& row : layout.sample) {
    for (size_t side = 0; side < 2; ++side) {
      const auto id = row.size() == 3 ? parse_integer_name(row[side + 1]) : std::nullopt;
      if (!id) return false;
      ids[side].insert(*id);
    }
  }
  return std::ranges::any_of(ids[0], [&](int64_t id) { return ids[1].contains(id); });
}

/// Without a header, a row must be "SOURCE TARGET [WEIGHT]". Returns why the sample may be something else.
std::optional<std::string_view> find_headerless_ambiguity(const TableLayout& layout) {
  if (layout.share_of(2, starts_comment) == 1) return std::nullopt;
  std::set<size_t> widths;
  for (const std::vector<std::string>& row : layout.sample) widths.insert(row.size());
  if (widths.size() >= 3) return "rows of unequal length";
  if (layout.columns > 3) return "more than 3 columns";
  if (!layout.sample.empty() &&
      layout.share_of(0, [](std::string_view cell) { return cell.ends_with(':'); }) == 1)
    return "a colon after the first field";
  if (layout.columns < 3) return std::nullopt;
  const auto is_numeric = [&](size_t column) { return layout.share_of(column, looks_numeric) > 0; };
  if (!is_numeric(2) && layout.share_of(2, is_attribute_dict) == 0) return "text in column 3";
  if (is_numeric(0) != is_numeric(1) && is_numeric(2)) return "one column of text beside two of numbers";
  const auto is_bit = [](std::string_view cell) { return cell == "0" || cell == "1"; };
  if (layout.sample.size() > 3 && layout.share_of(0, is_bit) == 1 && layout.share_of(1, is_bit) == 1)
    return "only 0 and 1 as nodes";
  if (may_start_with_row_index(layout)) return "what may be a row index in column 1";
  return std::nullopt;
}

EdgeColumns infer_positional_columns(const TableLayout& layout, size_t first_column,
                                     const std::string& label) {
  if (const auto ambiguity = layout.header.empty() ? find_headerless_ambiguity(layout) : std::nullopt) {
    throw InputError(
        "{} has no header and {}, as in {}. If each row is an edge, pass --columns SOURCE,TARGET[,WEIGHT] "
        "with "
        "column numbers from 1. For a node and its neighbours per row, pass --format adjacency-list; for a "
        "matrix, "
        "--format adjacency-matrix. A row of sources above a row of targets must be transposed",
        label, *ambiguity, in_quotes(joined(layout.sample.front(), " ")));
  }
  EdgeColumns columns{first_column, first_column + 1};
  if (layout.columns > first_column + 2 && layout.share_of(first_column + 2, starts_comment) < 1)
    columns.weight = first_column + 2;
  return columns;
}

/// Under a header with unknown names, the endpoints are the only two columns that can be.
EdgeColumns infer_endpoint_columns(const TableLayout& layout, const ReadOptions& options,
                                   const std::string& label) {
  const std::vector<std::string>& header = layout.header;
  if (const auto columns = find_endpoint_columns(header)) return *columns;
  const auto requested_weight = get_requested_weight(options);
  std::vector<size_t> candidates;
  for (size_t column = 0; column < header.size(); ++column) {
    const bool is_weight = is_weight_name(header[column]) ||
                           (requested_weight && find_column({header[column]}, {*requested_weight}));
    if (!header[column].empty() && !is_weight) candidates.push_back(column);
  }
  if (candidates.size() == 2) return {candidates[0], candidates[1]};
  throw InputError(
      "{}: cannot tell which of the columns {} hold the edges; pass --columns SOURCE,TARGET[,WEIGHT]. An "
      "adjacency matrix must have only numbers, and the same names for rows and columns",
      label, in_quotes(joined(header)));
}

/// Entries of --columns are headings or 1-based column numbers. Numbers count as headings only if all are.
size_t find_requested_column(const TableLayout& layout, const ReadOptions& options, const std::string& name,
                             const std::string& label) {
  const auto heading = find_column(layout.header, {name});
  const auto number = to_integer(name);
  const bool all_are_headings = std::ranges::all_of(options.columns, [&](const std::string& entry) {
    return find_column(layout.header, {entry}).has_value();
  });
  const bool is_valid_number = number && *number >= 1 && std::cmp_less_equal(*number, layout.columns);
  if (heading && (all_are_headings || !is_valid_number)) return *heading;
  if (is_valid_number) return *number - 1;
  throw InputError("{} has no column {}; it has {} columns{}", label, in_quotes(name), layout.columns,
                   layout.header.empty() ? " and no header" : ": " + joined(layout.header));
}

void select_weight_key(const TableLayout& layout, ReadOptions options, const std::string& label,
                       EdgeColumns& columns) {
  if (get_requested_weight(options) == "3") options.columns.clear();
  std::map<std::string, bool> is_numeric_by_key;
  for (const std::vector<std::string>& row : layout.sample) {
    if (row.size() < 3 || !is_attribute_dict(row[2])) continue;
    for (const auto& [key, value] : parse_attribute_dict(row[2]))
      is_numeric_by_key[std::string(key)] |= to_real(value).has_value();
  }
  std::vector<EdgeAttribute> attributes;
  attributes.reserve(is_numeric_by_key.size());
  for (const auto& [key, is_numeric] : is_numeric_by_key) attributes.push_back({key, is_numeric});
  const WeightSelection selection = select_weight(attributes, options, label);
  columns.weight_error = selection.error;
  columns.weight = selection.error.empty() ? std::optional<size_t>(2) : std::nullopt;
  // Rows after the sample may still have a "weight".
  columns.weight_key = selection.index ? attributes[*selection.index].name : "weight";
}

void select_weight_column(const TableLayout& layout, const std::string& label, EdgeColumns& columns) {
  std::vector<EdgeAttribute> attributes;
  for (size_t column = 0; column < layout.header.size(); ++column) {
    const bool has_role = column == columns.source || column == columns.target || column == columns.node_id;
    attributes.push_back({has_role ? "" : layout.header[column], layout.share_of(column, looks_numeric) > 0});
  }
  const WeightSelection selection = select_weight(attributes, {}, label);
  columns.weight = selection.index;
  columns.weight_error = selection.error;
}

std::optional<size_t> find_direction_column(const TableLayout& layout) {
  const auto type = find_column(layout.header, {"type"});
  const auto is_gephi_type = [](std::string_view cell) { return lowercase(cell).ends_with("directed"); };
  if (type && !layout.sample.empty() && layout.share_of(*type, is_gephi_type) > 0) return type;
  return find_column(layout.header, {"directed"});
}

void require_scalar_endpoints(const TableLayout& layout, const EdgeColumns& columns,
                              const std::string& label) {
  if (layout.sample.empty()) return;
  const auto is_split_tuple = [](std::string_view cell) {
    return (cell.starts_with('(') && !cell.contains(')')) || (cell.starts_with('[') && !cell.contains(']'));
  };
  if (layout.share_of(columns.source, is_split_tuple) > 0.5)
    throw InputError("{}: its node names are split inside brackets; put each name in double quotes", label);
  if (layout.share_of(columns.target, is_neighbor_list) > 0 &&
      layout.share_of(columns.source, is_neighbor_list) == 0) {
    throw InputError(
        "{}: column {} holds lists of neighbours; write one edge per row, or pass --text-names if "
        "each list is the name of one node",
        label, columns.target + 1);
  }
}

}  // namespace

bool is_edge_header(const std::vector<std::string>& cells) {
  return find_endpoint_columns(cells).has_value();
}

bool is_numbered_header(std::span<const std::string> cells) {
  for (size_t column = 0; column < cells.size(); ++column) {
    if (cells[column] != std::to_string(column)) return false;
  }
  return cells.size() >= 2;
}

std::optional<bool> parse_edge_direction(std::string_view cell) {
  const std::string value = lowercase(cell);
  if (value == "directed" || value == "true" || value == "1") return true;
  if (value == "undirected" || value == "mutual" || value == "false" || value == "0") return false;
  return std::nullopt;
}

EdgeColumns EdgeColumns::of(const TableLayout& layout, const ReadOptions& options, const std::string& label) {
  const auto requested_weight = get_requested_weight(options);
  const auto find_requested = [&](const std::string& name) {
    return find_requested_column(layout, options, name, label);
  };
  const std::span header(layout.header);
  const size_t index_column_count = !header.empty() && header.front().empty() ? 1 : 0;
  const bool is_positional = header.empty() || (header.size() <= index_column_count + 3 &&
                                                is_numbered_header(header.subspan(index_column_count)));
  EdgeColumns columns;
  if (options.columns.size() >= 2) {
    columns = {find_requested(options.columns[0]), find_requested(options.columns[1])};
    if (columns.source == columns.target)
      throw InputError("--columns selects column {} as both source and target", columns.source + 1);
  } else {
    columns = is_positional ? infer_positional_columns(layout, index_column_count, label)
                            : infer_endpoint_columns(layout, options, label);
  }
  columns.direction = find_direction_column(layout);
  if (std::ranges::contains(header, "_start") && std::ranges::contains(header, "_id"))
    columns.node_id = std::ranges::find(header, "_id") - header.begin();

  const bool has_dicts = header.empty() && layout.columns == 3 && layout.share_of(2, is_attribute_dict) > 0;
  if (has_dicts && options.columns.size() != 2) {
    select_weight_key(layout, options, label, columns);
  } else if (requested_weight) {
    columns.weight = find_requested(*requested_weight);
  } else if (options.columns.empty() && !is_positional) {
    select_weight_column(layout, label, columns);
  }
  if (!options.text_names) require_scalar_endpoints(layout, columns, label);
  return columns;
}

}  // namespace lockstep
