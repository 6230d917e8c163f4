#pragma once
// What an edge list declares about itself: in KONECT's comments, in a leading line of counts, or in a
// Graphalytics .properties file.

#include "partitions/formats/graph_format.hpp"
#include "partitions/io/table_layout.hpp"

namespace lockstep {

// The comments that lockstep writes for properties which an edge list cannot otherwise express.
constexpr std::string_view directed_comment = "# lockstep: directed";
constexpr std::string_view text_names_comment = "# lockstep: text names";

class EdgeListMetadata {
 public:
  /// Reads the comments at the top of `text`.
  explicit EdgeListMetadata(const TextFile& text);

  /// Removes any leading lines of counts ("M", "N", "N M" or "N N M") from `layout`. A line with as many
  /// fields as the rows below stays, and `resolve_counts` decides what it is.
  void take_count_lines(TableLayout& layout, std::optional<bool> has_header);
  /// Checks the declared counts against the table's `row_count`. Call it before the two functions below.
  void resolve_counts(int64_t row_count);
  /// Collective: separates the sides of a bipartite graph in `edges`, whose ends are integer names, and
  /// returns this rank's share of the declared nodes' names.
  Array<int64_t> list_declared_nodes(const Communicator& comm, EdgeList& edges) const;
  /// Checks the declared node count. `allows_more` is set if another file adds nodes.
  void require_node_count(int64_t actual_count, bool allows_more) const;

  Declared direction = Declared::nothing;
  bool is_konect = false;  // rows are "SOURCE TARGET [WEIGHT [TIME]]"
  bool is_unweighted = false;
  bool is_bipartite = false;
  bool has_text_names = false;
  std::optional<int64_t> node_count;
  std::optional<int64_t> edge_count;
  std::vector<std::string> header;  // declared outside the table

 private:
  enum class CountLineRole { counts, header_or_counts, edge_or_counts };

  void parse_konect_comment(std::string_view comment);

  std::string label_;
  std::optional<int64_t> first_side_count_;
  std::vector<int64_t> leading_counts_;
  CountLineRole count_line_role_ = CountLineRole::counts;
  int64_t count_line_number_ = 0;
};

}  // namespace lockstep
