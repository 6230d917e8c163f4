#include "partitions/formats/edge_list_metadata.hpp"

#include <numeric>

#include "partitions/formats/edge_columns.hpp"
#include "partitions/graph/graph_memory.hpp"

namespace lockstep {
namespace {

/// The non-negative integers that `line` consists of. Empty if it has anything else.
std::vector<int64_t> parse_counts(std::string_view line) {
  std::vector<int64_t> counts;
  for (Words words(line); !words.empty();) {
    const int64_t count = plain_integer(words.next()).value_or(-1);
    if (count < 0 || count > std::numeric_limits<int64_t>::max() / 2) return {};
    counts.push_back(count);
  }
  return counts;
}

bool has_count_line_shape(const std::vector<int64_t>& counts) {
  return counts.size() == 1 || counts.size() == 2 || (counts.size() == 3 && counts[0] == counts[1]);
}

}  // namespace

EdgeListMetadata::EdgeListMetadata(const TextFile& text) : label_(text.label()) {
  for (Lines head = text.head(); !head.empty();) {
    const std::string_view line = trimmed(head.next());
    if (!line.empty() && !starts_comment(line)) break;
    if (line == directed_comment) direction = Declared::directed;
    has_text_names |= line == text_names_comment;
    if (line.starts_with('%')) parse_konect_comment(line.substr(1));
  }
}

/// The first comment is "sym|asym|bip WEIGHT_KIND", the optional second "EDGES [NODES NODES]".
void EdgeListMetadata::parse_konect_comment(std::string_view comment) {
  if (const std::vector<int64_t> counts = parse_counts(comment);
      is_konect && !edge_count && !counts.empty()) {
    edge_count = counts[0];
    if (counts.size() == 3 && is_bipartite) {
      first_side_count_ = counts[1];
      node_count = counts[1] + counts[2];
    } else if (counts.size() == 3 && counts[1] == counts[2]) {
      node_count = counts[1];
    }
  }
  const std::string keywords = lowercase(comment);
  Words words(keywords);
  const std::string_view structure = words.next();
  if (structure != "sym" && structure != "asym" && structure != "bip") return;
  const std::string_view weight_kind = words.next();
  if (weight_kind == "dynamic") {
    throw InputError(
        "{} is a dynamic KONECT network, whose rows add and remove edges; write the edges of one "
        "snapshot instead",
        label_);
  }
  is_konect = true;
  is_unweighted = weight_kind == "unweighted";
  is_bipartite = structure == "bip";
  direction = structure == "asym" ? Declared::directed : Declared::undirected;
}

void EdgeListMetadata::take_count_lines(TableLayout& layout, std::optional<bool> has_header) {
  if (layout.sample.empty()) return;
  count_line_number_ = layout.first_row;
  if (!layout.header.empty()) {
    leading_counts_ = parse_counts(joined(layout.header, " "));
    count_line_role_ = CountLineRole::header_or_counts;
    if (!has_count_line_shape(leading_counts_) || is_numbered_header(layout.header)) leading_counts_.clear();
    return;
  }
  while (layout.sample.size() > 1 && layout.sample.front().size() != layout.columns) {
    std::vector<int64_t> counts = leading_counts_;
    append(counts, parse_counts(joined(layout.sample.front(), " ")));
    if (counts.size() == leading_counts_.size() || !has_count_line_shape(counts)) break;
    leading_counts_ = counts;
    layout.remove_first_row();
  }
  if (!leading_counts_.empty() || has_header.has_value()) return;
  const std::vector<int64_t> counts = parse_counts(joined(layout.sample.front(), " "));
  const auto is_in_range = [&](const std::vector<std::string>& row) {
    return row.size() >= 2 && std::max(to_real(row[0]), to_real(row[1])) <= static_cast<double>(counts[0]);
  };
  if (counts.size() >= 2 && has_count_line_shape(counts) &&
      std::all_of(layout.sample.begin() + 1, layout.sample.end(), is_in_range)) {
    leading_counts_ = counts;
    count_line_role_ = CountLineRole::edge_or_counts;
  }
}

void EdgeListMetadata::resolve_counts(int64_t row_count) {
  if (edge_count) require_declared_count(label_, "edges", *edge_count, row_count);
  if (leading_counts_.empty()) return;
  const int64_t last_count = leading_counts_.back();
  const int64_t rows_below = row_count - (count_line_role_ == CountLineRole::edge_or_counts ? 1 : 0);
  // Each edge may be listed in both directions.
  const bool counts_rows = rows_below > 0 && (last_count == rows_below ||
                                              (leading_counts_.size() > 1 && 2 * last_count == rows_below));
  if (count_line_role_ == CountLineRole::edge_or_counts) {
    if (!counts_rows) return;
    throw InputError(
        "{}, line {}: this could be an edge, or the counts of {} nodes and {} edges; pass --header yes "
        "for counts, or --header no for an edge",
        label_, count_line_number_, leading_counts_.front(), last_count);
  }
  if (leading_counts_.size() == 1) {
    if (!counts_rows) node_count = last_count;
  } else if (counts_rows) {
    node_count = leading_counts_.front();
  } else if (count_line_role_ == CountLineRole::counts) {
    throw InputError(
        "{}, line {}: the field count differs from the rows below, and {} is not their count, {}", label_,
        count_line_number_, last_count, row_count);
  }
}

Array<int64_t> EdgeListMetadata::list_declared_nodes(const Communicator& comm, EdgeList& edges) const {
  // A lone count above the rows may be the edge count of a truncated file, so it adds no nodes.
  if (!is_bipartite && (!node_count || leading_counts_.size() == 1 || !header.empty())) return {};
  std::array<int64_t, 2> max_names{0, 0};
  int64_t min_name = 1;
  for (size_t end = 0; end < edges.ends.size(); ++end) {
    max_names[end % 2] = std::max(max_names[end % 2], edges.ends[end]);
    min_name = std::min(min_name, edges.ends[end]);
  }
  comm.reduce(Reduction::max, max_names);
  min_name = comm.min(min_name);
  if (is_bipartite) {
    // KONECT numbers both sides from 1. The second side is moved behind the first.
    const int64_t offset = std::max(first_side_count_.value_or(0), max_names[0]) + (min_name == 0 ? 1 : 0);
    if (min_name < 0 || std::ranges::max(max_names) > std::numeric_limits<int64_t>::max() / 4)
      throw InputError("{} is bipartite, so its node numbers must be in the range 0..2^61", label_);
    for (size_t edge = 0; edge < edges.size(); ++edge) edges.ends[2 * edge + 1] += offset;
    max_names[1] += offset;
  }
  if (!node_count || min_name < 0 || std::ranges::max(max_names) - min_name >= *node_count) return {};
  require_graph_fits(comm, {static_cast<double>(*node_count), 0}, label_);
  const Ranges nodes = Ranges::even(comm, *node_count);
  Array<int64_t> names(nodes.count());
  std::iota(names.begin(), names.end(), nodes.begin() + min_name);
  return names;
}

void EdgeListMetadata::require_node_count(int64_t actual_count, bool allows_more) const {
  if (!node_count || actual_count == *node_count || (allows_more && actual_count > *node_count)) return;
  if (leading_counts_.size() == 1) {
    throw InputError(
        "{}, line {}: the lone number {} is neither the count of the rows below nor that of the {} nodes",
        label_, count_line_number_, *node_count, actual_count);
  }
  require_declared_count(label_, "nodes", *node_count, actual_count);
}

}  // namespace lockstep
