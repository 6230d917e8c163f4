// Parses the rows of an edge table. Its columns are chosen in edge_columns.cpp.
#include "partitions/formats/edge_table.hpp"

#include "partitions/formats/adjacency_matrix.hpp"
#include "partitions/formats/attribute_dict.hpp"
#include "partitions/formats/edge_attributes.hpp"
#include "partitions/formats/edge_columns.hpp"
#include "partitions/formats/matrix_entries.hpp"
#include "partitions/graph/name_spellings.hpp"

namespace lockstep {
namespace {

/// A rank's or a thread's rows. The endpoints are in `edges.ends` if they are parsed as integers, and
/// otherwise in `endpoint_names`.
struct EdgeRows {
  EdgeList edges;
  Array<std::string_view> endpoint_names;
  Array<std::string_view> node_names;  // from rows that declare a node
  Array<uint8_t> is_directed;          // empty without a direction column
};

/// pandas' default header "0,1" or "0,1,2" also parses as an edge. It is ambiguous if no other row has a node
/// as small, if the next row has the same nodes, or if only its weight has no decimal point.
void require_unambiguous_first_row(const TextFile& text, const TableLayout& layout) {
  if (!layout.header.empty() || layout.sample.size() < 2 || !is_numbered_header(layout.sample.front()))
    return;
  bool has_small_node = false;
  bool has_integer_weight = false;
  for (const std::vector<std::string>& row : std::span(layout.sample).subspan(1)) {
    if (row.size() < 2) return;
    has_small_node |=
        parse_integer_name(row[0]).value_or(3) <= 2 || parse_integer_name(row[1]).value_or(3) <= 2;
    has_integer_weight |= row.size() != 3 || !row[2].contains('.');
  }
  const bool is_repeated = is_numbered_header(std::span(layout.sample[1]).first(2));
  if (has_small_node && !is_repeated && (has_integer_weight || layout.sample.size() <= 3)) return;
  throw InputError(
      "{}, line {}: {} could be a header of column numbers or an edge; pass --header yes or --header no",
      text.label(), layout.first_row, in_quotes(joined(layout.sample.front(), ",")));
}

class EdgeTableReader {
 public:
  EdgeTableReader(const TextFile& text, TableLayout layout, const ReadOptions& options,
                  const EdgeListMetadata& metadata)
      : text_(text), layout_(std::move(layout)) {
    if (metadata.is_konect && layout_.header.empty() && options.columns.empty()) {
      has_weight_cells_ = !layout_.sample.empty() && layout_.share_of(2, looks_numeric) > 0;
      is_weight_optional_ = has_weight_cells_ || !metadata.is_unweighted;
      if (is_weight_optional_) columns_.weight = 2;
      layout_.columns = is_weight_optional_ ? 4 : 2;
    } else {
      columns_ = EdgeColumns::of(layout_, options, text.label());
      is_weight_optional_ = lowercase(columns_.weight_key) == "weight";
      has_weight_cells_ = !is_weight_optional_ || layout_.share_of(2, [](std::string_view cell) {
        return cell.contains("'weight':") || cell.contains("\"weight\":");
      }) > 0;
      layout_.columns = std::max<size_t>(layout_.columns, 2);
    }
    if (columns_.weight) decimals_ = layout_.detect_decimal_format(*columns_.weight, *columns_.weight + 1);
    const auto is_mostly_numeric = [&](size_t column) {
      // A leading plus marks a telephone number.
      return layout_.share_of(column, [](std::string_view cell) {
        return looks_numeric(cell) && !cell.starts_with('+');
      }) >= 0.5;
    };
    has_numeric_names_ = !options.text_names && !metadata.has_text_names && !columns_.node_id &&
                         is_mostly_numeric(columns_.source) && is_mostly_numeric(columns_.target);
    has_plain_rows_ = columns_.source == 0 && columns_.target == 1 && columns_.weight_key.empty() &&
                      !columns_.direction && (columns_.weight ? columns_.weight == 2 : layout_.columns == 2);
  }

  const EdgeColumns& get_columns() const { return columns_; }

  /// Collective: the rows with integer endpoints, or nothing if the names must be read as text.
  std::optional<EdgeRows> read_integer_rows() const {
    if (!has_numeric_names_) return std::nullopt;
    std::vector<EdgeRows> parts(text_.piece_count());
    std::atomic<bool> has_digit_strings = false;
    text_.for_each_piece(layout_.first_row, [&](size_t piece, Lines& lines) {
      EdgeRows rows;
      // Only touched pages take memory, so the first piece reserves the capacity for all that are appended to
      // it.
      const size_t capacity = (lines.text.size() / 4 + 1) * (piece == 0 ? parts.size() : 1);
      rows.edges.ends.reserve(std::min<size_t>(capacity, size_t{1} << 28));
      CellSplitter splitter;
      lines.for_each(text_.label(), [&](std::string_view line) {
        if (has_plain_rows_ && try_parse_plain_row(line, rows.edges)) return;
        parse_row(line, splitter, rows, [&](std::string_view name) {
          const auto number = parse_integer_name(name);
          if (!number) require_digit_string(name);
          if (!number) has_digit_strings = true;
          rows.edges.ends.push_back(number.value_or(0));
        });
      });
      parts[piece] = std::move(rows);
    });
    if (text_.comm().any(has_digit_strings)) return std::nullopt;
    return join_rows(std::move(parts));
  }

  /// Collective. The names stay valid as long as this reader and its text.
  EdgeRows read_text_rows() {
    std::vector<EdgeRows> parts(text_.piece_count());
    splitters_.resize(parts.size());
    text_.for_each_piece(layout_.first_row, [&](size_t piece, Lines& lines) {
      EdgeRows rows;
      CellSplitter splitter;
      lines.for_each(text_.label(), [&](std::string_view line) {
        parse_row(line, splitter, rows, [&](std::string_view name) { rows.endpoint_names.push_back(name); });
      });
      parts[piece] = std::move(rows);
      splitters_[piece] = std::move(splitter);
    });
    return join_rows(std::move(parts));
  }

 private:
  /// Among integer names, "007" is a text name, but "1x" or "2.5" is more likely an error.
  static void require_digit_string(std::string_view name) {
    if (name.find_first_not_of("0123456789") == std::string_view::npos) return;
    if (is_rounded_integer(name))
      throw BadLine("the node {} may have lost digits to rounding; export the ids as integers",
                    in_quotes(name));
    throw BadLine(
        "the node {} is not a whole number, unlike the others; remove the line if it is not an edge, or pass "
        "--text-names if this is a node's name",
        in_quotes(name));
  }

  EdgeRows join_rows(std::vector<EdgeRows>&& parts) const {
    EdgeRows rows;
    std::vector<EdgeList> edges;
    for (EdgeRows& part : parts) {
      edges.push_back(std::move(part.edges));
      append(rows.endpoint_names, std::exchange(part.endpoint_names, {}));
      append(rows.node_names, part.node_names);
      append(rows.is_directed, part.is_directed);
    }
    rows.edges = EdgeList::join(std::move(edges));
    rows.edges.weighted = columns_.weight.has_value();
    if (!has_weight_cells_) drop_unit_weights(text_.comm(), rows.edges);
    return rows;
  }

  double parse_weight(std::string_view cell) const {
    if (cell.empty() && is_weight_optional_) return 1;
    if (columns_.weight_key.empty() || !cell.starts_with('{')) return decimals_.parse(cell, "weight");
    for (const auto& [key, value] : parse_attribute_dict(cell)) {
      if (key == columns_.weight_key) return finite_number(value, key);
    }
    if (!is_weight_optional_) throw BadLine("the attribute {} is missing", in_quotes(columns_.weight_key));
    return 1;
  }

  template <class AddEndpoint>
  void parse_row(std::string_view line, CellSplitter& splitter, EdgeRows& rows,
                 const AddEndpoint& add_endpoint) const {
    const auto& cells = layout_.cells_of(line, splitter, has_numeric_names_);
    if (cells.empty()) return;
    const auto get_cell = [&](size_t column) {
      return column < cells.size() ? cells[column] : std::string_view();
    };
    const std::string_view source = get_cell(columns_.source);
    const std::string_view target = get_cell(columns_.target);
    if (source.empty() && target.empty() && columns_.node_id && !get_cell(*columns_.node_id).empty()) {
      rows.node_names.push_back(get_cell(*columns_.node_id));
      return;
    }
    if (source.empty() || target.empty())
      throw BadLine("{} does not name two nodes", in_quotes(trimmed(line)));
    add_endpoint(source);
    add_endpoint(target);
    if (columns_.weight) rows.edges.weights.push_back(parse_weight(get_cell(*columns_.weight)));
    if (!columns_.direction) return;
    const std::optional<bool> is_directed = parse_edge_direction(get_cell(*columns_.direction));
    if (!is_directed)
      throw BadLine("the edge type {} is not Directed or Undirected",
                    in_quotes(get_cell(*columns_.direction)));
    rows.is_directed.push_back(*is_directed ? 1 : 0);
  }

  /// The fast path for the rows of large files: two or three short unsigned integers and nothing else.
  bool try_parse_plain_row(std::string_view line, EdgeList& edges) const {
    constexpr std::ptrdiff_t max_digit_count = 18;
    const char* next = line.data();
    const char* const end = next + line.size();
    std::array<uint64_t, 3> values{0, 0, 1};
    const size_t column_count = columns_.weight ? 3 : 2;
    for (size_t column = 0; column < column_count; ++column) {
      if (column > 0) {
        if (next == end && column == 2 && is_weight_optional_) break;
        if (next == end || (*next != layout_.delimiter && !(is_blank(*next) && is_blank(layout_.delimiter))))
          return false;
        ++next;
      }
      const char* const start = next;
      uint64_t value = 0;
      for (; next != end && static_cast<unsigned>(*next - '0') <= 9; ++next)
        value = value * 10 + static_cast<unsigned>(*next - '0');
      if (next == start || next - start > max_digit_count || (*start == '0' && next - start > 1))
        return false;
      values[column] = value;
    }
    if (next != end) return false;
    edges.add(static_cast<int64_t>(values[0]), static_cast<int64_t>(values[1]));
    if (columns_.weight) edges.weights.push_back(static_cast<double>(values[2]));
    return true;
  }

  const TextFile& text_;
  TableLayout layout_;
  EdgeColumns columns_;
  DecimalFormat decimals_;
  bool is_weight_optional_ = false;  // a missing weight is 1
  bool has_weight_cells_ = true;     // false if the sample has none of the optional weights
  bool has_numeric_names_ = false;
  bool has_plain_rows_ = false;
  std::vector<CellSplitter> splitters_;  // own the names that had to be unescaped
};

/// Collective: reads the rows, and replaces their endpoints by global ids.
std::pair<EdgeRows, NodeNames> read_indexed_rows(const TextFile& text, EdgeTableReader& reader,
                                                 EdgeListMetadata& metadata, KnownNodes& known) {
  const Communicator& comm = text.comm();
  const bool has_known_texts = comm.any(!std::ranges::all_of(
      known.names, [](std::string_view name) { return parse_integer_name(name).has_value(); }));
  std::optional<EdgeRows> integer_rows = has_known_texts ? std::nullopt : reader.read_integer_rows();
  const bool has_integer_names = integer_rows.has_value();
  EdgeRows rows = has_integer_names ? std::move(*integer_rows) : reader.read_text_rows();
  Array<int64_t>& ends = rows.edges.ends;
  const size_t end_count = ends.size() + rows.endpoint_names.size();
  metadata.resolve_counts(static_cast<int64_t>(comm.sum(end_count) / 2));
  NodeNames names;
  if (has_integer_names) {
    const Array<int64_t> declared_nodes = metadata.list_declared_nodes(comm, rows.edges);
    for (const std::string_view name : known.names) ends.push_back(*parse_integer_name(name));
    append(ends, declared_nodes);
    names = NodeNames::of_numbers(comm, ends);
  } else {
    if (metadata.is_bipartite)
      throw InputError("{} is bipartite, so its names must be integers", text.label());
    append(rows.endpoint_names, known.names);
    append(rows.endpoint_names, rows.node_names);
    names = index_node_names(comm, rows.endpoint_names, ends);
    release(rows.endpoint_names);
  }
  known.ids.assign(ends.data() + end_count, ends.data() + end_count + known.names.size());
  ends.resize(end_count);
  if (names.count() == 0) throw InputError("{} holds no edges", text.label());
  metadata.require_node_count(names.count(), comm.any(!known.names.empty()));
  return {std::move(rows), std::move(names)};
}

}  // namespace

Graph read_edge_table(const Communicator& comm, const InputFile& file, const ReadOptions& options,
                      KnownNodes& known, const std::function<void(EdgeListMetadata&)>& edit_metadata,
                      UnusedEdgeColumns* unused) {
  auto text = std::make_unique<TextFile>(comm, file);
  EdgeListMetadata metadata(*text);
  if (edit_metadata) edit_metadata(metadata);
  TableLayout layout =
      TableLayout::of(*text, is_edge_header, metadata.header.empty() ? options.header : false);
  if (!metadata.header.empty()) {
    layout.header = metadata.header;
    layout.columns = layout.header.size();
  } else if (!metadata.is_konect && metadata.direction == Declared::nothing) {
    const auto is_matrix = [&] {
      return options.format.empty() && options.columns.empty() && is_adjacency_matrix(layout);
    };
    if (is_matrix()) return read_adjacency_matrix(*text, layout, options);
    if (!options.header && layout.delimiter != blanks) require_unambiguous_first_row(*text, layout);
    metadata.take_count_lines(layout, options.header);
    if (is_matrix()) return read_adjacency_matrix(*text, layout, options);  // below a line with its size
  }
  const size_t heading_count =
      metadata.header.empty() && options.columns.size() < 2 ? layout.header.size() : 0;
  EdgeTableReader reader(*text, std::move(layout), options, metadata);
  auto [rows, names] = read_indexed_rows(*text, reader, metadata, known);
  text.reset();
  const EdgeColumns& columns = reader.get_columns();
  if (unused != nullptr && !columns.node_id && !metadata.is_bipartite) {
    unused->endpoints = {columns.source, columns.target};
    for (size_t column = 0; column < heading_count; ++column) {
      if (!std::ranges::contains(unused->endpoints, column) && column != columns.weight &&
          column != columns.direction)
        unused->attributes.push_back(column);
    }
  }
  const Declared direction =
      columns.direction ? resolve_edge_directions(comm, rows.edges, rows.is_directed) : metadata.direction;
  Graph graph = finish_graph(comm, std::move(rows.edges), std::move(names), direction, options);
  graph.weight_error = columns.weight_error;
  return graph;
}

}  // namespace lockstep
