// Matrix Market coordinate and array files. Entry (i, j) is an edge from i to j; a matrix that is not square
// is the bipartite graph of its rows and then its columns.
#include <fmt/format.h>

#include <cmath>

#include "partitions/formats/matrix_entries.hpp"
#include "partitions/formats/named_edges.hpp"
#include "partitions/graph/graph_memory.hpp"

namespace lockstep {
namespace {

struct MatrixMarketHeader {
  bool is_array = false;
  std::string field;     // inferred from the first entry if there is no banner
  std::string symmetry;  // empty if there is no banner
  int64_t row_count = 0;
  int64_t column_count = 0;
  int64_t entry_count = 0;
  int64_t first_line = 0;  // of the entries

  bool is_triangular() const { return !symmetry.empty() && symmetry != "general"; }
  bool is_skew() const { return symmetry == "skew-symmetric"; }
};

bool has_matrix_market_banner(std::string_view beginning) {
  const std::string word = lowercase(Words(first_content_line(beginning, "")).next());
  return word.starts_with('%') && word.contains("matrixmarket");
}

void parse_matrix_market_banner(std::string_view line, MatrixMarketHeader& header) {
  const std::string banner = lowercase(line);
  Words words(banner);
  words.next();
  const auto take_keyword = [&](const std::vector<std::string>& keywords) {
    std::string word(words.next());
    if (!std::ranges::contains(keywords, word))
      throw BadLine("unknown keyword {} in the banner; {}", in_quotes(word), suggest(word, keywords));
    return word;
  };
  take_keyword({"matrix"});
  header.is_array = take_keyword({"coordinate", "array"}) == "array";
  header.field = take_keyword({"pattern", "real", "double", "integer", "unsigned-integer", "complex"});
  header.symmetry = take_keyword({"general", "symmetric", "skew-symmetric", "hermitian"});
}

/// Whether `line` is "N N COUNT".
bool is_square_size_line(std::string_view line) {
  Words words(line);
  const auto row_count = plain_integer(words.next());
  return row_count && row_count == plain_integer(words.next()) && plain_integer(words.next()) &&
         words.empty();
}

void parse_matrix_market_sizes(std::string_view line, MatrixMarketHeader& header) {
  if (header.symmetry.empty() && !is_square_size_line(line)) {
    throw BadLine(
        "expected the banner '%%MatrixMarket ...' or the sizes 'N N COUNT'; if each line is an edge, "
        "pass --format edge-list");
  }
  const int64_t max_size =
      header.is_array ? std::numeric_limits<int32_t>::max() : std::numeric_limits<int64_t>::max() / 2;
  Words words(line);
  const int64_t row_count = header.row_count = words.integer("row count", 0, max_size);
  header.column_count = words.integer("column count", 0, max_size);
  if (!header.is_array) {
    header.entry_count = words.integer("entry count", 0);
  } else if (header.is_triangular()) {
    header.entry_count = row_count * (row_count + (header.is_skew() ? -1 : 1)) / 2;
  } else {
    header.entry_count = row_count * header.column_count;
  }
  words.expect_end();
  if (header.is_triangular() && row_count != header.column_count)
    throw BadLine("a {} matrix must be square, not {} x {}", header.symmetry, row_count, header.column_count);
}

MatrixMarketHeader parse_matrix_market_header(const TextFile& text) {
  MatrixMarketHeader header;
  std::string_view last_comment;
  Lines head = text.head();
  head.for_each(text.label(), [&](std::string_view line) {
    line = trimmed(line);
    if (header.field.empty() && has_matrix_market_banner(line)) parse_matrix_market_banner(line, header);
    if (line.starts_with('%')) last_comment = line.substr(1);
    if (line.empty() || line.starts_with('%')) return true;
    // Network Repository comments out the size line.
    const bool has_sizes_in_comment =
        !header.is_array && is_square_size_line(last_comment) && !is_square_size_line(line);
    parse_matrix_market_sizes(has_sizes_in_comment ? last_comment : line, header);
    header.first_line = head.number - (has_sizes_in_comment ? 1 : 0);
    if (header.field.empty()) {
      Words first_entry(has_sizes_in_comment ? line : first_content_line(head.text, "%"));
      first_entry.next();
      first_entry.next();
      header.field = first_entry.empty() ? "pattern" : "real";
    }
    return false;
  });
  if (header.first_line == 0) throw InputError("{} has no line with the matrix's sizes", text.label());
  return header;
}

/// A complex entry is read as its modulus.
double parse_matrix_market_value(Words& words, bool is_complex) {
  const double value = words.real("value");
  return is_complex ? std::hypot(value, words.real("imaginary part")) : value;
}

bool is_matrix_market_entry(std::string_view line) {
  line = trimmed(line);
  return !line.empty() && !line.starts_with('%');
}

EdgeList read_coordinate_entries(const TextFile& text, const MatrixMarketHeader& header) {
  const bool is_weighted = header.field != "pattern";
  const bool is_complex = header.field == "complex";
  EdgeList entries =
      EdgeList::join(text.parse<EdgeList>(header.first_line, [&](EdgeList& part, std::string_view line) {
        if (!is_matrix_market_entry(line)) return;
        Words words(line);
        const int64_t row = words.integer("row", 1, header.row_count);
        part.add(row - 1, words.integer("column", 1, header.column_count) - 1);
        if (is_weighted) part.weights.push_back(parse_matrix_market_value(words, is_complex));
        words.expect_end();
      }));
  entries.weighted = is_weighted;
  require_declared_count(text.label(), "entries", header.entry_count,
                         static_cast<int64_t>(text.comm().sum(entries.size())));
  return entries;
}

/// An array lists one value per line in column-major order; a symmetric one only its lower triangle.
EdgeList read_array_entries(const TextFile& text, const MatrixMarketHeader& header) {
  const bool is_complex = header.field == "complex";
  auto [entries, value_count] = DenseRows::join(
      text.comm(), text.parse<DenseRows>(header.first_line, [&](DenseRows& part, std::string_view line) {
        if (!is_matrix_market_entry(line)) return;
        Words words(line);
        part.add_entry(0, parse_matrix_market_value(words, is_complex));
        words.expect_end();
        ++part.row_count;
      }));
  require_declared_count(text.label(), "entries", header.entry_count, value_count);
  const auto get_first_row = [&](int64_t column) {
    return header.is_triangular() ? column + (header.is_skew() ? 1 : 0) : 0;
  };
  int64_t column = 0;
  int64_t column_offset = 0;
  for (size_t entry = 0; entry < entries.size(); ++entry) {
    const int64_t offset = entries.ends[2 * entry];
    while (offset - column_offset >= header.row_count - get_first_row(column))
      column_offset += header.row_count - get_first_row(column++);
    entries.ends[2 * entry] = get_first_row(column) + offset - column_offset;
    entries.ends[2 * entry + 1] = column;
  }
  drop_unit_weights(text.comm(), entries);
  return std::move(entries);
}

/// Appends the entries that a skew-symmetric file omits: A[j][i] = -A[i][j].
void append_negated_transpose(EdgeList& entries) {
  const size_t entry_count = entries.size();
  entries.weighted = true;
  entries.weights.resize(entry_count, 1);
  for (size_t entry = 0; entry < entry_count; ++entry) {
    entries.add(entries.ends[2 * entry + 1], entries.ends[2 * entry]);
    entries.weights.push_back(0 - entries.weights[entry]);
  }
}

Graph read_matrix_market(const Communicator& comm, const InputFile& file, const ReadOptions& options) {
  const TextFile text(comm, file);
  const MatrixMarketHeader header = parse_matrix_market_header(text);
  require_graph_fits(comm,
                     {static_cast<double>(std::max(header.row_count, header.column_count)),
                      header.is_array ? 0 : static_cast<double>(header.entry_count)},
                     text.label());
  EdgeList entries =
      header.is_array ? read_array_entries(text, header) : read_coordinate_entries(text, header);
  const bool is_negated = header.is_skew() && header.field != "complex";
  if (is_negated) append_negated_transpose(entries);
  if (is_negated || header.symmetry == "general")
    return build_matrix_graph(comm, std::move(entries), {header.row_count, header.column_count}, 1, options);
  return finish_graph(comm, std::move(entries), NodeNames(header.row_count, 1),
                      header.symmetry.empty() ? Declared::nothing : Declared::undirected, options);
}

void write_matrix_market(const Graph& graph, const std::string& path) {
  note_renumbering(graph, 1, "Matrix Market");
  const GraphFacts& facts = graph.facts;
  std::string rows;
  for_each_link(graph, [&](GlobalId source, GlobalId target, double weight) {
    if (!facts.directed) std::swap(source, target);  // the format stores the lower triangle
    fmt::format_to(std::back_inserter(rows), "{} {}", source + 1, target + 1);
    if (facts.weighted) fmt::format_to(std::back_inserter(rows), " {}", weight);
    rows.push_back('\n');
  });
  write_file(
      graph.comm, path,
      fmt::format("%%MatrixMarket matrix coordinate {} {}\n{} {} {}\n", facts.weighted ? "real" : "pattern",
                  facts.directed ? "general" : "symmetric", facts.nodes, facts.nodes, facts.links),
      rows);
}

const Register<GraphFormat> matrix_market_format({"matrix-market",
                                                  "Matrix Market coordinate and array matrices",
                                                  {".mtx"},
                                                  has_matrix_market_banner,
                                                  read_matrix_market,
                                                  write_matrix_market});

}  // namespace
}  // namespace lockstep
